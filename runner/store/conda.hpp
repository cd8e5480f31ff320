// Installing an image's packages from conda-forge.
#pragma once

#include "store/image_chain.hpp"
#include "store/tool_runner.hpp"

namespace molrun::store {

// Where the packages are in the image.
inline constexpr const char* conda_prefix = "/opt/conda";

// Installs the packages in `folder`, ready to be moved to conda_prefix. molrun's own micromamba runs on the
// host, so the host's mirrors, proxies and certificates apply. For `lock`, see ToolRunner::Options.
void install_conda_packages(const StoredImage& stored, const fs::path& folder, const Environment& environment,
                            ToolRunner& tools, int lock);

}  // namespace molrun::store
