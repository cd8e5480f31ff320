#include "workloads/gromacs/tuner.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "analysis/statistics.hpp"

namespace molrun::workloads {
namespace {

// The shares of the budget by which each of the first two rounds ends.
constexpr double screening_share = 0.4;
constexpr double racing_share = 0.6;

constexpr double close = 0.88;  // of the best speed; what is slower is dropped
constexpr std::size_t fewest_pairs = 3;

// Student's t for 95% on both sides, by the number of pairs from the fewest on.
constexpr std::array t_values{4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};

class LayoutSearch {
 public:
  LayoutSearch(std::size_t candidates, double budget, const RunTrial& run_trial)
      : budget_(budget),
        run_trial_(run_trial),
        tuning_{.speeds = std::vector<std::vector<double>>(candidates)} {}

  std::optional<Tuning> run() {
    std::vector<std::size_t> field = screen();
    race(field);
    const std::size_t best = tuning_.challenger = field.front();
    if (mean(best) > 0 && mean(0) > 0 && mean(best) >= close * mean(0)) tuning_.gain = confirm(best);
    if (is_waiting_) return std::nullopt;
    if (mean(0) > 0 || mean(best) > 0) {
      tuning_.winner = mean(0) == 0 || (tuning_.gain && tuning_.gain->is_real()) ? best : 0;
    }
    return tuning_;
  }

 private:
  double measure(std::size_t candidate) {
    const auto result = is_waiting_ ? std::nullopt : run_trial_(candidate);
    is_waiting_ = !result;
    if (!result) return 0;
    spent_ += result->seconds;
    ++trials_;
    return tuning_.speeds.at(candidate).emplace_back(result->speed);
  }

  // One that has ever failed is out.
  [[nodiscard]] double mean(std::size_t candidate) const {
    const std::vector<double>& speeds = tuning_.speeds.at(candidate);
    return speeds.empty() || std::ranges::min(speeds) <= 0 ? 0 : analysis::mean_of(speeds);
  }

  [[nodiscard]] double trials_until(double share) const {
    return (share * budget_ - spent_) * trials_ / std::max(spent_, 1e-9);
  }

  std::vector<std::size_t> screen() {
    measure(0);
    std::vector<std::size_t> field;
    do {
      measure(field.emplace_back(field.size() + 1));
    } while (!is_waiting_ && field.size() + 1 < tuning_.speeds.size() && trials_until(screening_share) >= 1);
    return field;
  }

  // Leaves the best first.
  void race(std::vector<std::size_t>& field) {
    for (std::size_t most = field.size();; most = (field.size() + 1) / 2) {
      std::ranges::stable_sort(field, std::greater{}, [&](std::size_t candidate) { return mean(candidate); });
      const double bar = close * mean(field.front());
      std::erase_if(field, [&](std::size_t candidate) { return mean(candidate) < bar; });
      field.resize(std::min(
          {field.size(), most, static_cast<std::size_t>(std::max(1.0, trials_until(racing_share)))}));
      if (is_waiting_ || field.size() == 1 || bar == 0) return;
      for (const std::size_t candidate : field) measure(candidate);
    }
  }

  // From new trials alone, whose number is fixed beforehand: the best of many was lucky in the earlier ones.
  std::optional<Gain> confirm(std::size_t challenger) {
    const auto pairs = static_cast<std::size_t>(
        std::clamp<double>(trials_until(1) / 2, fewest_pairs, fewest_pairs + t_values.size() - 1));
    std::vector<double> logs;
    while (logs.size() < pairs) {
      const bool leads = logs.size() % 2 == 0;  // in turn, so that a drift favours neither
      const double first = measure(leads ? challenger : 0);
      const double second = measure(leads ? 0 : challenger);
      if (first <= 0 || second <= 0) return std::nullopt;
      logs.push_back(std::log(leads ? first / second : second / first));
    }
    const double middle = analysis::mean_of(logs);
    const double margin = t_values.at(pairs - fewest_pairs) * analysis::standard_error_of(logs);
    return Gain{std::exp(middle), std::exp(middle - margin), std::exp(middle + margin), pairs};
  }

  double budget_;
  const RunTrial& run_trial_;
  Tuning tuning_;
  double spent_ = 0;
  int trials_ = 0;
  bool is_waiting_ = false;
};

}  // namespace

std::optional<Tuning> tune(std::size_t candidates, double budget_seconds, const RunTrial& run_trial) {
  return LayoutSearch(candidates, budget_seconds, run_trial).run();
}

}  // namespace molrun::workloads
