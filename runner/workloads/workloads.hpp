// The workloads that recipes can name with `uses:`.
#pragma once

#include "plan/workload.hpp"
#include "workloads/gromacs/bench.hpp"

namespace molrun {

inline Workloads built_in_workloads() { return {{"gromacs-bench", plan_gromacs_bench}}; }

}  // namespace molrun
