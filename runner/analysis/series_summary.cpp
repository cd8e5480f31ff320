#include "analysis/series_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/statistics.hpp"

namespace molrun::analysis {
namespace {

constexpr std::size_t most_blocks = 600;
constexpr std::size_t fewest_values = 10;

// How values scatter about their mean.
struct Scatter {
  double variance = 0;
  double independent = 0;  // how many independent values they are worth

  [[nodiscard]] double error_of_mean() const { return std::sqrt(variance / std::max(independent - 1, 0.5)); }
};

// The autocorrelation is summed until it first vanishes (Chodera, J. Chem. Theory Comput. 12, 1799).
Scatter scatter_of(std::span<const double> values) {
  const double mean = mean_of(values);
  std::vector<double> offsets(values.size());
  std::ranges::transform(values, offsets.begin(), [&](double value) { return value - mean; });
  const auto covariance = [&](std::ptrdiff_t lag) {
    return std::transform_reduce(offsets.begin() + lag, offsets.end(), offsets.begin(), 0.0);
  };
  const auto count = static_cast<double>(values.size());
  const double squares = covariance(0);
  if (squares <= 1e-20 * mean * mean * count) return {0, count};  // only rounding
  double inefficiency = 1;
  for (std::ptrdiff_t lag = 1; lag < std::ssize(offsets); ++lag) {
    const double correlation = covariance(lag) / squares;
    if (correlation <= 0) break;
    inefficiency += 2 * correlation;
  }
  return {squares / count, count / inefficiency};
}

// Leaving out a start that is still on its way lowers the error. This is the earliest start in the first half
// that brings the error near its lowest.
std::size_t settled_start(std::span<const double> values) {
  constexpr std::size_t tries = 21;
  const auto start = [&](std::size_t i) { return i * values.size() / (2 * tries - 2); };
  std::array<double, tries> errors{};
  for (std::size_t i = 0; i < tries; ++i) errors[i] = scatter_of(values.subspan(start(i))).error_of_mean();
  const double enough = 1.3 * std::ranges::min(errors);
  std::size_t first = 0;
  while (errors[first] > enough) ++first;
  return start(first);
}

bool has_trend(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const auto place = [&](std::size_t i) { return static_cast<double>(i) - (count - 1) / 2; };
  const double spread = std::sqrt((count * count - 1) / 12);
  double slope = 0;
  for (std::size_t i = 0; i < values.size(); ++i) slope += place(i) * values[i] / (count * spread * spread);
  std::vector<double> rest(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) rest[i] = values[i] - slope * place(i);
  const Scatter scatter = scatter_of(rest);
  // A few values can lie on a line by chance, so they need more than three standard errors.
  return std::abs(slope) * spread > (3 + 6 / scatter.independent) * scatter.error_of_mean();
}

// Whether the last value, or the mean of the last few, is far from where the earlier ones would have it.
bool ends_elsewhere(std::span<const double> values) {
  return std::ranges::any_of(std::array{most_blocks, 50UL, 20UL, 10UL, 4UL}, [&](std::size_t parts) {
    const auto tail = values.last(std::max<std::size_t>(1, values.size() / parts));
    const auto before = values.first(values.size() - tail.size());
    const auto [variance, independent] = scatter_of(before);
    const double in_tail =
        std::max(1.0, independent * static_cast<double>(tail.size()) / static_cast<double>(before.size()));
    return std::abs(mean_of(tail) - mean_of(before)) >
           (4 + 20 / independent) * std::sqrt(variance / in_tail + variance / independent);
  });
}

// A random walk has no trend, but is worth only a few independent values.
bool is_drifting(std::span<const double> values) {
  const Scatter scatter = scatter_of(values);
  return scatter.variance > 0 &&
         (has_trend(values) || ends_elsewhere(values) ||
          scatter.independent < std::min(12.0, static_cast<double>(values.size()) / 3));
}

}  // namespace

SeriesSummariser::SeriesSummariser(std::size_t count)
    : count_(count), block_length_((count + most_blocks - 1) / most_blocks) {}

void SeriesSummariser::add(double time, double value) {
  Series& outline = summary_.outline;
  if (added_++ % block_length_ == 0) {
    outline.x.insert(outline.x.end(), 2, time);
    outline.y.insert(outline.y.end(), 2, value);
    block_sums_.push_back(0);
  }
  outline.y.end()[-2] = std::min(outline.y.end()[-2], value);
  outline.y.back() = std::max(outline.y.back(), value);
  block_sums_.back() += value;
  summary_.last = value;
}

SeriesSummary SeriesSummariser::finish() && {
  const auto mean_from = [&](std::size_t block) {
    const auto sums = std::span(block_sums_).subspan(block);
    return std::accumulate(sums.begin(), sums.end(), 0.0) /
           static_cast<double>(count_ - block * block_length_);
  };
  summary_.mean = mean_from(0);
  summary_.least = std::ranges::min(summary_.outline.y);
  summary_.most = std::ranges::max(summary_.outline.y);
  if (count_ < fewest_values) return std::move(summary_);

  std::vector<double> means(count_ / block_length_);  // of the blocks that are full
  for (std::size_t i = 0; i < means.size(); ++i) {
    means[i] = block_sums_[i] / static_cast<double>(block_length_);
  }
  summary_.error = scatter_of(means).error_of_mean();
  const std::size_t start = settled_start(means);
  if (const auto rest = std::span(means).subspan(start); !is_drifting(rest)) {
    summary_.settled = {summary_.outline.x[2 * start], mean_from(start), scatter_of(rest).error_of_mean()};
  }
  return std::move(summary_);
}

Values convergence_metrics(const std::string& name, const SeriesSummary& summary) {
  if (!summary.error) return {};
  Values metrics{{name + "_error", *summary.error}, {name + "_drifts", summary.drifts()}};
  if (const auto& part = summary.settled) {
    metrics.insert({{name + "_settled_at", std::round(part->start * 1000) / 1000},
                    {name + "_settled_mean", part->mean},
                    {name + "_settled_error", part->error}});
  }
  return metrics;
}

std::string format_with_error(double mean, std::optional<double> error) {
  if (!error || *error <= 1e-9 * std::abs(mean)) return fmt::format("{:.6g}", mean);
  const int decimals = std::clamp(1 - static_cast<int>(std::floor(std::log10(*error))), 0, 12);
  return fmt::format("{:.{}f} ± {:.{}f}", mean, decimals, *error, decimals);
}

std::string describe_settling(const SeriesSummary& summary, const std::string& time_unit) {
  if (!summary.error) return "too few frames to tell";
  if (!summary.settled) return "NO, it still drifts";
  return fmt::format("from {:.7g} {}, at {}", summary.settled->start, time_unit,
                     format_with_error(summary.settled->mean, summary.settled->error));
}

}  // namespace molrun::analysis
