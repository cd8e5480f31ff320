// Images as files that all nodes can read: .sqsh for Enroot, .sif for Apptainer, .tar for Podman and Docker
// to load, and a folder that Podman borrows. Each is named by the image's id, and reached through a link that
// is named by its reference.
#pragma once

#include "runtimes/runtime.hpp"
#include "store/tool_runner.hpp"
#include "store/store_paths.hpp"
#include "store/image_chain.hpp"

namespace molrun {

// Where it is, or else where it would be put.
fs::path image_file(const StoredImage& image, const std::string& extension, const StorePaths& stores);

// If another user has unpacked the image for all, and the engine can start it from there.
void borrow_if_lent(ImageStore& engine, const StoredImage& image, const StorePaths& stores);

std::string id_of_image_file(const fs::path& file);

// Returns the file. `engine` may be null: then Podman or Docker is used only where the image has to be built.
fs::path provide_image_file(const ImageChain& chain, const std::string& extension, const StorePaths& stores,
                            ImageStore* engine, const Environment& environment, ToolRunner& tools);

}  // namespace molrun
