// A run's speed, by which its sizes are compared.
#pragma once

#include <string>

namespace molrun {

struct Rate {
  std::string metric;  // which counts units of work a day
  std::string unit;
};

}  // namespace molrun
