// Pyxis, the plugin with which Slurm's srun starts Enroot.
#pragma once

#include "runtimes/runtime.hpp"

namespace molrun {

std::unique_ptr<Runtime> make_pyxis_runtime(const Environment& environment);

}  // namespace molrun
