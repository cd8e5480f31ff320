// A run's speed, by which its sizes are compared.
#pragma once

#include <string>

namespace molrun::plan {

// Names the metric that is a run's speed, such as ns_per_day, and its unit of work.
struct Rate {
  std::string metric;  // which counts units of work a day
  std::string unit;
};

}  // namespace molrun::plan
