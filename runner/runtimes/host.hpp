// The runtime without a container: programs come from the user's own PATH.
#pragma once

#include "runtimes/runtime.hpp"

namespace molrun {

std::unique_ptr<Runtime> make_host_runtime(const Environment& environment);

}  // namespace molrun
