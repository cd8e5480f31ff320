// AlphaFold 2, with its searches apart from its inference.
#pragma once

#include "plan/workload.hpp"

namespace molrun {

WorkloadKind alphafold_workload();

}  // namespace molrun
