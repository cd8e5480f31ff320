#include "analysis/trajectory/clusters.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace molrun::analysis {
namespace {

void find_centre(FrameCluster& cluster, std::span<const float> matrix, std::size_t size) {
  double least = HUGE_VAL;
  for (const std::size_t member : cluster.members) {
    const float* row = &matrix[member * size];
    const double sum = std::transform_reduce(cluster.members.begin(), cluster.members.end(), 0.0, std::plus(),
                                             [&](std::size_t other) { return double{row[other]}; });
    if (sum < least) cluster.centre = member;
    least = std::min(least, sum);
  }
  cluster.spread = least / std::max(1.0, static_cast<double>(cluster.members.size()) - 1);
}

}  // namespace

std::vector<FrameCluster> find_clusters(std::span<const float> matrix, std::size_t size, float cutoff) {
  std::vector<int> neighbours(
      size);  // among those in no cluster yet, itself included; negative once it is in one
  const auto count_in = [&](std::size_t row, int change) {
    for (std::size_t i = 0; i < size; ++i) neighbours[i] += matrix[row * size + i] < cutoff ? change : 0;
  };
  for (std::size_t row = 0; row < size; ++row) count_in(row, 1);

  std::vector<FrameCluster> clusters;
  for (std::size_t left = size; left > 0; left -= clusters.back().members.size()) {
    const auto seed = static_cast<std::size_t>(std::ranges::max_element(neighbours) - neighbours.begin());
    FrameCluster& cluster = clusters.emplace_back();
    for (std::size_t i = 0; i < size; ++i) {
      if (i == seed || (neighbours[i] > 0 && matrix[seed * size + i] < cutoff)) cluster.members.push_back(i);
    }
    for (const std::size_t member : cluster.members) {
      if (cluster.members.size() == left) break;
      neighbours[member] = -1;
      count_in(member, -1);
    }
    find_centre(cluster, matrix, size);
  }
  return clusters;
}

}  // namespace molrun::analysis
