// Finding the fastest of some candidates from noisy timings, within a budget.
#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace molrun::workloads {

// The result of timing one candidate configuration: the speed it reached, and how long the trial took.
struct TrialResult {
  double speed = 0;  // 0 if it failed
  double seconds = 0;
};

// A callback that asks for one more timing of a candidate. Each call adds a trial step to the plan, and
// returns its result, or nothing if that step has not run yet.
using RunTrial = std::function<std::optional<TrialResult>(std::size_t candidate)>;

// A candidate configuration's speed-up over the baseline: the estimate, and its 95% confidence interval.
struct Gain {
  double estimate = 1;
  double low = 1;
  double high = 1;
  std::size_t pairs = 0;  // of trials, one of each, that it is based on

  [[nodiscard]] bool is_real() const { return low > 1; }
};

// The result of a search for the fastest configuration: the winner, its speed-up, and all measured speeds.
// Candidates are given by their index.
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
