// How far a running step is, read from its log, and from that how far a run is.
#pragma once

#include <string>

#include "execution/attempt.hpp"
#include "plan/step.hpp"
#include "support/console.hpp"

namespace molrun::execution {

// Follows the log of one running step, and estimates the time that is left.
class StepProgress {
 public:
  // The step's name and running time, then "40% done, 12 s left" or else the last line of its log.
  std::string describe(const plan::Step& step, const fs::path& folder);

  // Leaves what describe() has found for `molrun status`, ever more rarely as the step goes on.
  void save(const Attempt& attempt);

 private:
  Stopwatch age_;
  Forecast forecast_;
  std::optional<double> fraction_;
  std::optional<double> finish_;  // at this age
  double later_seconds_ = 0;      // of the run's later steps
  std::optional<double> saved_fraction_;
  double next_save_ = 0;
};

// From the progress of its steps or points. Nothing unless it is running.
std::optional<Progress> progress_of(const Record& record);

}  // namespace molrun::execution
