// StoredItem a run against one that it repeats.
#pragma once

#include "execution/record.hpp"

namespace molrun::execution {

plan::OriginalRun original_of(const Record& record);

// The comparison of a run with its reproduction.
struct Agreement {
  std::optional<bool> agrees;  // nothing if they differ, and no spread was measured
  std::string verdict;
  Table results;
  Table differences;  // in hardware, software, parameters and inputs
};

Agreement compare(const plan::OriginalRun& first, const plan::OriginalRun& second);

}  // namespace molrun::execution
