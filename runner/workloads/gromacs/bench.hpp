// gromacs-bench: times mdrun on a .tpr file.
#pragma once

#include "plan/workload.hpp"

namespace molrun::workloads {

// Adds the tuning, and a step for each repeat, to those of recipes/gromacs-bench.
plan::WorkloadKind gromacs_bench_workload();

}  // namespace molrun::workloads
