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
  const auto edge = [&](std::size_t block) { return block * size / side; };
  std::vector<float> means;
  std::vector<float> sums(size);
  for (std::size_t y = 0; y < side; ++y) {
    std::ranges::fill(sums, 0.0F);
    for (std::size_t row = edge(y); row < edge(y + 1); ++row) {
      std::ranges::transform(sums, matrix.subspan(row * size, size), sums.begin(), std::plus());
    }
    for (std::size_t x = 0; x < side; ++x) {
      const auto block = std::span(sums).subspan(edge(x), edge(x + 1) - edge(x));
      means.push_back(std::accumulate(block.begin(), block.end(), 0.0F) /
                      static_cast<float>(block.size() * (edge(y + 1) - edge(y))));
    }
  }
  return means;
}

}  // namespace molrun::analysis
