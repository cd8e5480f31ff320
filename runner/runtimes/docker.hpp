// Docker, or any service on this machine that its client can talk to.
#pragma once

#include "runtimes/runtime.hpp"

namespace molrun {

std::unique_ptr<Runtime> make_docker_runtime(const Environment& environment);

}  // namespace molrun
