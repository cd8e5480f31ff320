// gromacs-md: from a structure to a simulation and its analysis.
#pragma once

#include "plan/workload.hpp"

namespace molrun::workloads {

plan::WorkloadKind gromacs_md_workload();

}  // namespace molrun::workloads
