// Comparing a run with the earlier run that it reproduces.
#pragma once

#include "execution/record.hpp"

namespace molrun::execution {

plan::OriginalRun original_of(const Record& record);

// The result of comparing a run with its reproduction: whether their metrics agree, and what differed.
struct Agreement {
  std::optional<bool> agrees;  // nothing if they differ, and no spread was measured
  std::string verdict;
  Table results;
  Table differences;  // in hardware, software, parameters and inputs
};

Agreement compare(const plan::OriginalRun& first, const plan::OriginalRun& second);

}  // namespace molrun::execution
