// Finding the fastest of some candidates from noisy timings, within a budget.
#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace molrun {

struct TrialResult {
  double speed = 0;  // 0 if it failed
  double seconds = 0;
};

// Gives the result of the next trial, which is of this candidate; or nothing, if that has yet to be run.
using RunTrial = std::function<std::optional<TrialResult>(std::size_t candidate)>;

// As factors of the baseline's speed: the estimate, and its 95% confidence interval.
struct Gain {
  double estimate = 1;
  double low = 1;
  double high = 1;
  std::size_t pairs = 0;

  [[nodiscard]] bool is_real() const { return low > 1; }
};

struct Tuning {
  std::optional<std::size_t> winner;  // none if all failed
  std::size_t challenger = 0;         // the best of the others
  std::optional<Gain> gain;           // of that one, unless it or the baseline failed, or it was far slower
  std::vector<std::vector<double>> speeds;  // of each candidate's trials
};

// Candidate 0 is the baseline, and wins unless another's gain is real. The others are tried in their order.
// The same results lead to the same trials, so a search can be replayed up to the first that is missing.
std::optional<Tuning> tune(std::size_t candidates, double budget_seconds, const RunTrial& run_trial);

}  // namespace molrun
