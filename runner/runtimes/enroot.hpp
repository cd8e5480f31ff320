// Enroot, which starts from an unpacked .sqsh file.
#pragma once

#include "runtimes/runtime.hpp"

namespace molrun {

std::unique_ptr<Runtime> make_enroot_runtime(const Environment& environment);

// Without these, a site's enroot.conf or the image would change what the step sees.
Environment enroot_variables(const Launch& launch, const Environment& environment);

// On this node first and then on the others, which may or may not share Enroot's folder with it.
std::vector<Command> remove_unpacked(const Launch& launch, const std::string& name,
                                     const Environment& environment);

}  // namespace molrun
