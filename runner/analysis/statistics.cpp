#include "analysis/statistics.hpp"

#include <algorithm>
#include <numeric>

namespace molrun {

Dispersion dispersion_of(std::vector<double> samples) {
  std::ranges::sort(samples);
  const double median = std::midpoint(samples.at((samples.size() - 1) / 2), samples.at(samples.size() / 2));
  return {.median = median, .min = samples.front(), .max = samples.back()};
}

}  // namespace molrun
