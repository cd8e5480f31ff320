// Finding the fastest of some candidates from noisy timings, within a budget.
#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace molrun::workloads {

// One timed trial of a candidate: the speed it reached, and how much of the budget it used.
struct TrialResult {
  double speed = 0;  // 0 if it failed
  double seconds = 0;
};

// Returns the result of the next trial, which uses this candidate, or nothing if that trial has not run yet.
using RunTrial = std::function<std::optional<TrialResult>(std::size_t candidate)>;

// A candidate's speed divided by the baseline's: the estimate, and its 95% confidence interval.
struct Gain {
  double estimate = 1;
  double low = 1;
  double high = 1;
  std::size_t pairs = 0;  // of trials, one of each, that it is based on

  [[nodiscard]] bool is_real() const { return low > 1; }
};

// The result of a finished search. Candidates are given by their index.
struct Tuning {
  std::optional<std::size_t> winner;  // none if all failed
  std::size_t challenger = 0;         // the fastest candidate other than the baseline
  std::optional<Gain> gain;           // the challenger's; none if it was far slower, or if either failed
  std::vector<std::vector<double>> speeds;  // of each candidate's trials
};

// Candidate 0 is the baseline, and wins unless another's gain is real. The others are tried in their order.
// The same results lead to the same trials, so a search can be replayed. It returns nothing at the first
// trial that has not run.
std::optional<Tuning> tune(std::size_t candidates, double budget_seconds, const RunTrial& run_trial);

}  // namespace molrun::workloads
