#include "analysis/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace molrun::analysis {

Dispersion dispersion_of(std::vector<double> samples) {
  std::ranges::sort(samples);
  const double median = std::midpoint(samples.at((samples.size() - 1) / 2), samples.at(samples.size() / 2));
  return {.median = median, .min = samples.front(), .max = samples.back()};
}

double mean_of(std::span<const double> samples) {
  return std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
}

std::size_t index_of_highest(std::span<const double> values) {
  return static_cast<std::size_t>(std::ranges::max_element(values) - values.begin());
}

double standard_error_of(std::span<const double> samples) {
  const double mean = mean_of(samples);
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  return std::sqrt(squares / static_cast<double>(samples.size() * (samples.size() - 1)));
}

std::vector<float> block_means(std::span<const float> matrix, std::size_t size, std::size_t side) {
  BlockMeans blocks(size, side);
  for (std::size_t row = 0; row < size; ++row) blocks.add_row(matrix.subspan(row * size, size));
  return blocks.means();
}

void BlockMeans::add_row(std::span<const float> row) {
  const auto edge = [&](std::size_t block) { return block * sums_.size() / side_; };
  for (std::size_t x = 0; x < row.size(); ++x) sums_[x] += row[x];
  const std::size_t y = means_.size() / side_;
  if (++rows_ < edge(y + 1)) return;
  for (std::size_t x = 0; x < side_; ++x) {
    const auto block = std::span(sums_).subspan(edge(x), edge(x + 1) - edge(x));
    const double sum = std::accumulate(block.begin(), block.end(), 0.0);
    means_.push_back(static_cast<float>(sum / static_cast<double>(block.size() * (edge(y + 1) - edge(y)))));
    total_ += sum;
  }
  std::ranges::fill(sums_, 0.0F);
}

}  // namespace molrun::analysis
