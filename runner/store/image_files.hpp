// Images as files that all nodes can read: .sqsh for Enroot, .sif for Apptainer, .tar for Podman and Docker
// to load, and a folder that Podman borrows. A file is named after the image's id, and a link to it is named
// after the image's reference.
#pragma once

#include "runtimes/runtime.hpp"
#include "store/image_chain.hpp"
#include "store/store_paths.hpp"
#include "store/tool_runner.hpp"

namespace molrun::store {

// The path of the image's file. If there is no such file yet, the path that it will have.
fs::path image_file(const StoredImage& image, const std::string& extension, const StorePaths& stores);

// Makes the engine start the image from another user's unpacked copy, if there is one.
void borrow_if_lent(runtimes::ImageStore& engine, const StoredImage& image, const StorePaths& stores);

std::string id_of_image_file(const fs::path& file);

// Makes the file unless it exists, and returns its path. If `engine` is null, an installed engine is used,
// and only if the image has to be built.
fs::path provide_image_file(const ImageChain& chain, const std::string& extension, const StorePaths& stores,
                            runtimes::ImageStore* engine, const Environment& environment, ToolRunner& tools);

}  // namespace molrun::store
