// How far a running step is, read from its log.
#pragma once

#include <string>

#include "plan/step.hpp"
#include "support/console.hpp"

namespace molrun::execution {

// Follows the log of one running step, and estimates the time that is left.
class StepProgress {
 public:
  // The step's name and running time, then "40% done, 12 s left" or else the last line of its log.
  std::string describe(const plan::Step& step, const fs::path& folder);

 private:
  Stopwatch age_;
  Forecast forecast_;
  std::optional<double> fraction_;
  std::optional<double> finish_;  // at this age
};

}  // namespace molrun::execution
