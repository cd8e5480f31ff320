// The workloads that recipes can name with `uses:`.
#pragma once

#include "plan/workload.hpp"
#include "workloads/alphafold/alphafold.hpp"
#include "workloads/gromacs/bench.hpp"
#include "workloads/gromacs/md.hpp"

namespace molrun::workloads {

inline plan::Workloads built_in_workloads() {
  return {{"alphafold", alphafold_workload()},
          {"alphafold3", alphafold3_workload()},
          {"gromacs-bench", gromacs_bench_workload()},
          {"gromacs-md", gromacs_md_workload()}};
}

}  // namespace molrun::workloads
