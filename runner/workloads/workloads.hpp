// The workloads that recipes can name with `uses:`.
#pragma once

#include "plan/workload.hpp"

namespace molrun::workloads {

plan::Workloads built_in_workloads();

}  // namespace molrun::workloads
