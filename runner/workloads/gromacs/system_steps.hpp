// The steps that build a system in water, or take a ready one.
#pragma once

#include "workloads/gromacs/step_sequence.hpp"

namespace molrun::workloads {

// They leave system/conf.gro and system/topol.top, and one of them has the results of read_built_system.
void add_system_steps(StepSequence& steps);

}  // namespace molrun::workloads
