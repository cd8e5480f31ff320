// Summaries of repeated measurements.
#pragma once

#include <vector>

namespace molrun {

struct Dispersion {
  double median = 0;
  double min = 0;
  double max = 0;
};

// `samples` must not be empty.
Dispersion dispersion_of(std::vector<double> samples);

}  // namespace molrun
