// A run's speed, by which its sizes are compared.
#pragma once

#include <map>
#include <string>

#include "support/text.hpp"

namespace molrun::plan {

// Names the metric that is a run's speed, such as ns_per_day, and its unit of work.
struct Rate {
  std::string metric;  // which counts units of work a day
  std::string unit;
  // The metrics that say how the work was done, each with its name in words. A sweep says where they change.
  std::map<std::string, std::string> conditions;
  Strings details;  // metrics that are expected to change with the size, and are only shown
};

// The metric of a run whose speed is not the best that its hardware can give: why, and what to do. A sweep
// repeats it in its own headline.
inline constexpr const char* caveat_metric = "caveat";

}  // namespace molrun::plan
