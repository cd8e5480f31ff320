// Getting an image into a runtime's store: by pulling, bootstrapping or building it, once.
#pragma once

#include "runtimes/runtime.hpp"
#include "store/image_chain.hpp"
#include "store/tool_runner.hpp"

namespace molrun::store {

// Returns whether `pull` got the image. If it could not, or may not, the image's files are bootstrapped into
// `tar`. For `lock`, see ToolRunner::Options.
bool pull_or_bootstrap(const catalog::Image& image, const std::function<bool()>& pull, const fs::path& tar,
                       const Environment& environment, ToolRunner& tools, int lock);

// Returns the id of the chain's first image, once a container of it is known to start.
std::string provide_image(const ImageChain& chain, runtimes::ImageStore& store,
                          const Environment& environment, ToolRunner& tools);

}  // namespace molrun::store
