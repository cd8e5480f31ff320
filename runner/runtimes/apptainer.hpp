// Apptainer, which starts from a .sif file.
#pragma once

#include "runtimes/runtime.hpp"

namespace molrun {

std::unique_ptr<Runtime> make_apptainer_runtime(const Environment& environment);

}  // namespace molrun
