// The workloads that recipes can name with `uses:`.
#pragma once

#include "plan/workload.hpp"
#include "workloads/alphafold/alphafold.hpp"
#include "workloads/gromacs/bench.hpp"

namespace molrun {

inline Workloads built_in_workloads() {
  return {{"alphafold", alphafold_workload()},
          {"alphafold3", alphafold3_workload()},
          {"gromacs-bench", {.plan = plan_gromacs_bench}}};
}

}  // namespace molrun
