#include "plan/outliers.hpp"

#include <fmt/core.h>

#include "analysis/statistics.hpp"

namespace molrun::plan {

std::vector<std::optional<double>> find_outliers(const std::vector<Speed>& speeds, double tolerance) {
  std::vector<std::optional<double>> medians(speeds.size());
  for (std::size_t i = 0; i < speeds.size(); ++i) {
    std::vector<double> others;
    for (const Speed& other : speeds) {
      if (&other != &speeds[i] && other.group == speeds[i].group) others.push_back(other.value);
    }
    if (others.empty()) continue;
    const double median = analysis::dispersion_of(others).median;
    if (speeds[i].value < (1 - tolerance) * median) medians[i] = median;
  }
  return medians;
}

std::string describe_outlier(double value, double usual) {
  return fmt::format("{:g} is {:.0f}% below the others' {:.4g}", value, 100 * (1 - value / usual), usual);
}

}  // namespace molrun::plan
