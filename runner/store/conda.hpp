// Installing an image's packages from conda-forge.
#pragma once

#include "catalog/image.hpp"
#include "store/tool_runner.hpp"

namespace molrun {

// Where the packages are in the image.
inline constexpr const char* conda_prefix = "/opt/conda";

// Installs them in `folder`, ready to be moved to conda_prefix. That happens on the host, so that its
// mirrors, proxies and certificates count, and with the micromamba that comes with molrun. `lock` is as in
// ToolRunner.
void install_conda_packages(const Image& image, const fs::path& folder, const Environment& environment,
                            ToolRunner& tools, int lock);

}  // namespace molrun
