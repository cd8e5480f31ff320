// Podman, as root or rootless.
#pragma once

#include "runtimes/runtime.hpp"

namespace molrun {

std::unique_ptr<Runtime> make_podman_runtime(const Environment& environment);

}  // namespace molrun
