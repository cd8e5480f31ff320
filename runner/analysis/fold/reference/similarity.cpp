#include "analysis/fold/reference/similarity.hpp"

#include <algorithm>

namespace molrun::analysis {

Fit MatchedPoints::fit(std::size_t first, std::size_t count) const {
  return fit_onto(std::span(reference).subspan(first, count), std::span(model).subspan(first, count),
                  std::vector<float>(count, 1));
}

double MatchedPoints::rmsd_after(const Fit& fit) const {
  double sum = 0;
  for (std::size_t i = 0; i < model.size(); ++i) sum += squared(fit.apply(model[i]) - reference[i]);
  return std::sqrt(sum / static_cast<double>(model.size()));
}

double MatchedPoints::tm_sum_after(const Fit& fit, double d0) const {
  const auto scale = static_cast<float>(d0 * d0);
  double sum = 0;
  for (std::size_t i = 0; i < model.size(); ++i)
    sum += scale / (scale + squared(fit.apply(model[i]) - reference[i]));
  return sum;
}

// Each term is convex in the squared distance, so a fit that is weighted by the terms' slopes never lowers
// their sum.
Fit MatchedPoints::refined(Fit fit, double d0, int steps) const {
  const auto scale = static_cast<float>(d0 * d0);
  std::vector<float> weights(model.size());
  for (int step = 0; step < steps; ++step) {
    for (std::size_t i = 0; i < model.size(); ++i) {
      const float term = scale / (scale + squared(fit.apply(model[i]) - reference[i]));
      weights[i] = term * term;
    }
    fit = fit_onto(reference, model, weights);
  }
  return fit;
}

double tm_d0(std::size_t length, bool is_nucleic) {
  const auto size = static_cast<double>(length);
  if (!is_nucleic) return std::max(0.5, 1.24 * std::cbrt(size - 15) - 1.8);
  return length >= 30 ? 0.6 * std::sqrt(size - 0.5) - 2.5
                      : std::clamp(0.1 * std::floor(size / 4) + 0.1, 0.3, 0.7);
}

double best_tm_sum(const MatchedPoints& points, double d0, const Fit& start) {
  const std::size_t size = points.model.size();
  // A small structure has a small d0, and so many narrow maxima. It can also afford more starts.
  const std::size_t starts_per_length = std::clamp<std::size_t>(40'000 / size, 8, 200);
  std::vector<std::pair<double, Fit>> tried;
  const auto try_from = [&](const Fit& rough) {
    const Fit fit = points.refined(rough, d0, 3);
    tried.emplace_back(points.tm_sum_after(fit, d0), fit);
  };
  try_from(start);
  for (std::size_t length = size; length >= 3; length /= 2) {
    const std::size_t step = std::max((size - length) / starts_per_length, length / 16) + 1;
    for (std::size_t first = 0; first + length <= size; first += step) try_from(points.fit(first, length));
  }
  std::ranges::stable_sort(tried, std::greater(), [](const auto& entry) { return entry.first; });
  tried.resize(std::min(tried.size(), starts_per_length / 2));
  double best = 0;
  for (const auto& [sum, fit] : tried)
    best = std::max(best, points.tm_sum_after(points.refined(fit, d0, 25), d0));
  return best;
}

double lddt_of(const MatchedPoints& points) {
  std::size_t distances = 0;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < points.model.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const float square = squared(points.reference[i] - points.reference[j]);
      if (square >= 15 * 15) continue;
      const float error = std::abs(std::sqrt(squared(points.model[i] - points.model[j])) - std::sqrt(square));
      for (const float tolerance : {0.5F, 1.0F, 2.0F, 4.0F}) kept += error < tolerance ? 1 : 0;
      ++distances;
    }
  }
  return distances == 0 ? 1 : static_cast<double>(kept) / static_cast<double>(4 * distances);
}

}  // namespace molrun::analysis
