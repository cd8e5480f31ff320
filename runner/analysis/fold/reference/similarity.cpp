#include "analysis/fold/reference/similarity.hpp"

#include <algorithm>

namespace molrun::analysis {
namespace {

// Fits the residues that lie within a cut-off, over and over until they stay the same. This is the search of
// TM-score and TM-align. A smooth search finds up to 0.02 more on small proteins, and so would not compare.
double best_tm_sum_from(const MatchedPoints& points, double d0, Fit fit) {
  const std::size_t size = points.model.size();
  std::vector<float> squares(size);
  std::vector<float> weights(size);
  std::vector<float> before;
  double best = 0;
  for (int step = 0; step <= 20; ++step) {
    best = std::max(best, points.tm_sum_after(fit, d0));
    for (std::size_t i = 0; i < size; ++i) {
      squares[i] = squared(fit.apply(points.model[i]) - points.reference[i]);
    }
    std::size_t chosen = 0;
    for (double cutoff = std::clamp(d0, 4.5, 8.0) + (step == 0 ? -1 : 1);
         chosen < std::min<std::size_t>(size, 3); cutoff += std::max(0.5, cutoff / 100)) {
      const auto limit = static_cast<float>(cutoff * cutoff);
      for (std::size_t i = 0; i < size; ++i) weights[i] = squares[i] < limit ? 1.0F : 0.0F;
      chosen = static_cast<std::size_t>(std::ranges::count(weights, 1.0F));
    }
    if (weights == before) break;
    before = weights;
    fit = fit_onto(points.reference, points.model, weights);
  }
  return best;
}

}  // namespace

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
  for (std::size_t i = 0; i < model.size(); ++i) {
    sum += scale / (scale + squared(fit.apply(model[i]) - reference[i]));
  }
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
  // Up to 300 residues, every fragment is tried. Beyond that, many lead to the same fit, so a few will do.
  const bool tries_all = size <= 300;
  const std::size_t starts_per_length = tries_all ? size : std::max<std::size_t>(30'000 / size, 8);
  double best = tries_all ? 0 : best_tm_sum_from(points, d0, start);
  for (const std::size_t part : {size, size / 2, size / 4, size / 8, size / 16, std::size_t{0}}) {
    const std::size_t length = std::max(part, std::min<std::size_t>(size, 4));
    const std::size_t step = (size - length) / starts_per_length + 1;
    for (std::size_t first = 0; first + length <= size; first += step) {
      best = std::max(best, best_tm_sum_from(points, d0, points.fit(first, length)));
    }
    if (part <= 4) break;
  }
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
