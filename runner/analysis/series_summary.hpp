// What a series of correlated values comes to: its mean with an error, and whether and where it has settled.
#pragma once

#include <optional>

#include "analysis/plots.hpp"
#include "support/value.hpp"

namespace molrun::analysis {

// The part of a series from which on it only fluctuates.
struct SettledPart {
  double start = 0;  // a time
  double mean = 0;
  double error = 0;
};

// The statistics of one quantity over time.
struct SeriesSummary {
  double mean = 0;
  double last = 0;
  double least = 0;
  double most = 0;
  std::optional<double> error;  // of the mean; none for under ten values, of which nothing more is said
  std::optional<SettledPart> settled;  // none if it still drifts
  Series outline;                      // for a plot: the lowest and the highest value of each stretch

  [[nodiscard]] bool drifts() const { return error && !settled; }
};

// Takes the values one by one, and keeps only a few hundred means of consecutive ones.
class SeriesSummariser {
 public:
  explicit SeriesSummariser(std::size_t count);

  void add(double time, double value);

  // Needs all the values, and at least one.
  SeriesSummary finish() &&;

 private:
  std::size_t count_;
  std::size_t block_length_;
  std::size_t added_ = 0;
  std::vector<double> block_sums_;
  SeriesSummary summary_;
};

// NAME_error and NAME_drifts, and NAME_settled_at, NAME_settled_mean and NAME_settled_error, as far as known.
Values convergence_metrics(const std::string& name, const SeriesSummary& summary);

// "1.234 ± 0.012", with as many digits as the error warrants.
std::string format_with_error(double mean, std::optional<double> error);

// "from 120 ps, at 1.234 ± 0.012", or why not. `time_unit` is "ps" or "frames".
std::string describe_settling(const SeriesSummary& summary, const std::string& time_unit = "ps");

}  // namespace molrun::analysis
