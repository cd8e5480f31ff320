// Enroot, which starts from an unpacked .sqsh file. Pyxis shares these parts with it.
#pragma once

#include "runtimes/runtime.hpp"

namespace molrun::runtimes {

const ImageFormat& squashfs_format();

// The variables that configure Enroot. Without them, a site's enroot.conf or the image would change what the
// step sees.
Environment enroot_variables(const Launch& launch, const Environment& environment);

// The commands that remove an unpacked image: on this node first, and then on the other nodes, which may or
// may not share Enroot's folder with this one. `variables` say where that folder is.
std::vector<Command> remove_unpacked(const Launch& launch, const std::string& name,
                                     const Environment& variables);

// The variables in which Enroot takes its folders: for unpacked images, layers, running containers and
// temporary files.
inline const Strings enroot_paths{"ENROOT_DATA_PATH", "ENROOT_CACHE_PATH", "ENROOT_RUNTIME_PATH",
                                  "ENROOT_TEMP_PATH"};

}  // namespace molrun::runtimes
