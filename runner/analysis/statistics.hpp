// Summaries of repeated measurements.
#pragma once

#include <vector>

namespace molrun {

struct Spread {
  double median = 0;
  double min = 0;
  double max = 0;
};

// `samples` must not be empty.
Spread spread_of(std::vector<double> samples);

}  // namespace molrun
