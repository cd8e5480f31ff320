// Holding a run against one that it repeats.
#pragma once

#include "execution/record.hpp"

namespace molrun {

Original original_of(const Record& record);

struct Agreement {
  std::optional<bool> agrees;  // nothing if they differ, and no spread was measured
  std::string verdict;
  Table results;
  Table differences;  // in hardware, software, parameters and inputs
};

Agreement compare(const Original& first, const Original& second);

}  // namespace molrun
