#include "workloads/workloads.hpp"

// The list of workloads. Each has its name in recipes, and a function NAME_workload() in its own file.
#define MOLRUN_WORKLOADS(WORKLOAD)             \
  WORKLOAD("alphafold", alphafold)             \
  WORKLOAD("alphafold3", alphafold3)           \
  WORKLOAD("fold", fold)                       \
  WORKLOAD("gromacs-bench", gromacs_bench)     \
  WORKLOAD("gromacs-md", gromacs_md)           \
  WORKLOAD("gromacs-prepare", gromacs_prepare) \
  WORKLOAD("msa", msa)                         \
  WORKLOAD("node-check", node_check)

namespace molrun::workloads {

#define MOLRUN_DECLARE_WORKLOAD(key, name) plan::WorkloadKind name##_workload();
MOLRUN_WORKLOADS(MOLRUN_DECLARE_WORKLOAD)

plan::Workloads built_in_workloads() {
#define MOLRUN_LIST_WORKLOAD(key, name) {key, name##_workload()},
  return {MOLRUN_WORKLOADS(MOLRUN_LIST_WORKLOAD)};
}

}  // namespace molrun::workloads
