// A prediction's scores as the headline and the metrics of its run.
#pragma once

#include "plan/workload.hpp"

namespace molrun::workloads {

// `scores` are the metrics of `analyze fold`, and `least_neff` is that of the chain with the poorest
// alignment.
void add_reading(const Values& scores, std::optional<double> least_neff, const std::string& best_model,
                 plan::Work& work);

}  // namespace molrun::workloads
