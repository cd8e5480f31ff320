// Finding the slow ones among devices or nodes that should be equally fast.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace molrun::plan {

// A metric by which a recipe that checks a machine has a sweep compare its nodes. More is faster.
struct SpeedCheck {
  std::string metric;
  std::string title;     // its column in the table, with the unit
  double tolerance = 0;  // the fraction by which a node may be slower than the others
};

// Nodes are compared only if this metric of theirs is equal.
inline constexpr const char* hardware_metric = "hardware";

// One measured speed. Only speeds of the same group are compared.
struct Speed {
  std::string group;
  double value = 0;
};

// For each speed that is more than `tolerance` below the median of the others in its group, that median.
// Leaving the speed itself out keeps the rule sound for two, of which the slower is compared with the faster.
std::vector<std::optional<double>> find_outliers(const std::vector<Speed>& speeds, double tolerance);

// "12.1 is 52% below the others' 25.2"
std::string describe_outlier(double value, double usual);

}  // namespace molrun::plan
