// gromacs-md: from a structure to a simulation and its analysis.
#pragma once

#include "plan/workload.hpp"

namespace molrun {

WorkloadKind gromacs_md_workload();

}  // namespace molrun
