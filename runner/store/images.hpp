// Getting an image into a runtime's store: by pulling, bootstrapping or building it, once.
#pragma once

#include "runtimes/runtime.hpp"
#include "store/chores.hpp"
#include "store/image_chain.hpp"

namespace molrun {

// Returns the id of the chain's first image, once a container of it is known to start.
std::string provide_image(const ImageChain& chain, ImageStore& store, const Environment& environment,
                          Chores& chores);

}  // namespace molrun
