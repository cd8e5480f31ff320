// gromacs-bench: times mdrun on a run input.
#pragma once

#include "plan/workload.hpp"

namespace molrun {

// Adds a step for each repeat to those of recipes/gromacs-bench.
void plan_gromacs_bench(const WorkContext& context, Work& work);

}  // namespace molrun
