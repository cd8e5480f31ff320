// Flags a measured speed when other processes used the same CPUs.
#pragma once

#include "plan/workload.hpp"

namespace molrun::workloads {

// Whether a step that gave these metrics had to share its CPUs.
bool shared_its_cpus(const Values& result);

// Adds the metrics other_load_cpus and cpus_shared, from the most affected of these steps. If the CPUs
// were shared, the headline says so.
void report_other_load(const std::vector<Values>& results, plan::Work& work);

}  // namespace molrun::workloads
