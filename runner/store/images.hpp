// Getting an image into a runtime's store: by pulling, bootstrapping or building it, once.
#pragma once

#include "runtimes/runtime.hpp"
#include "store/image_chain.hpp"

namespace molrun {

// Returns the id of the chain's first image, once a container of it is known to start. The output of
// the programs that this takes goes to `log`.
std::string provide_image(const ImageChain& chain, ImageStore& store, const Catalog& catalog,
                          const Environment& environment, const fs::path& log);

}  // namespace molrun
