#include "workloads/workloads.hpp"

namespace molrun::workloads {

// Each has its name in recipes, and a function NAME_workload() in its own file.
#define WORKLOADS                          \
  WORKLOAD("alphafold", alphafold)         \
  WORKLOAD("alphafold3", alphafold3)       \
  WORKLOAD("gromacs-bench", gromacs_bench) \
  WORKLOAD("gromacs-md", gromacs_md)

#define WORKLOAD(key, name) plan::WorkloadKind name##_workload();
WORKLOADS
#undef WORKLOAD

plan::Workloads built_in_workloads() {
#define WORKLOAD(key, name) {key, name##_workload()},
  return {WORKLOADS};
#undef WORKLOAD
}

}  // namespace molrun::workloads
