// Distances between near points. Like the other kernels, these share data only through shared memory and
// barriers, and so do not depend on the size of a wavefront.
#pragma once

#include <hip/hip_runtime.h>

#include "analysis/kernels/kernels.hpp"

namespace molrun::gpu {

using Count = unsigned long long;  // what atomicAdd takes

inline constexpr unsigned block_size = 256;
inline constexpr unsigned shared_bins = 4096;

// Some patches, and a window on the points that they are held against. The patches' indices are the search's.
struct PairBatch {
  const Patch* patches;
  std::uint32_t patch_count;
  const Range* ranges;
  std::uint32_t first_range;
  const Vec3* own_points;
  std::uint32_t first_own_point;
  const Vec3* window_points;
  Range window;
  float cutoff_squared;
};

// A block holds a patch in shared memory. Its threads form teams, each of which takes a range at a time.
template <typename Visit>
__device__ void sweep(const PairBatch& batch, const Visit& visit) {
  constexpr unsigned team_size = 32;
  __shared__ float own[Patch::most_points][3];
  for (std::uint32_t p = blockIdx.x; p < batch.patch_count; p += gridDim.x) {
    const Patch patch = batch.patches[p];
    const std::uint32_t own_count = patch.points.end - patch.points.begin;
    if (threadIdx.x < own_count) {
      const Vec3 point = batch.own_points[patch.points.begin - batch.first_own_point + threadIdx.x];
      own[threadIdx.x][0] = point.x;
      own[threadIdx.x][1] = point.y;
      own[threadIdx.x][2] = point.z;
    }
    __syncthreads();
    for (std::uint32_t r = patch.ranges.begin + threadIdx.x / team_size; r < patch.ranges.end;
         r += block_size / team_size) {
      const Range range = batch.ranges[r - batch.first_range];
      const std::uint32_t end = min(range.end, batch.window.end);
      for (std::uint32_t j = max(range.begin, batch.window.begin) + threadIdx.x % team_size; j < end;
           j += team_size) {
        const Vec3 other = batch.window_points[j - batch.window.begin];
        for (std::uint32_t i = 0; i < own_count; ++i) {
          const float dx = other.x - own[i][0];
          const float dy = other.y - own[i][1];
          const float dz = other.z - own[i][2];
          visit(PointPair{patch.points.begin + i, j}, dx * dx + dy * dy + dz * dz, patch.weight);
        }
      }
    }
    __syncthreads();
  }
}

static __global__ void __launch_bounds__(block_size)
    count_distances(PairBatch batch, float per_bin, std::uint32_t bins, Count* counts) {
  __shared__ unsigned own_counts[shared_bins];
  for (unsigned bin = threadIdx.x; bin < shared_bins; bin += block_size) own_counts[bin] = 0;
  sweep(batch, [&](PointPair /*pair*/, float square, std::uint32_t weight) {
    if (square == 0 || square >= batch.cutoff_squared) return;
    const float place = sqrtf(square) * per_bin + 0.5F;
    const std::uint32_t bin = min(static_cast<std::uint32_t>(place), bins - 1);
    if (bin >= shared_bins) {
      atomicAdd(&counts[bin], Count{weight});
    } else if (atomicAdd(&own_counts[bin], weight) + weight < weight) {
      atomicAdd(&counts[bin], Count{1} << 32U);  // the carry
    }
  });
  for (unsigned bin = threadIdx.x; bin < min(bins, shared_bins); bin += block_size) {
    if (own_counts[bin] > 0) atomicAdd(&counts[bin], Count{own_counts[bin]});
  }
}

// It counts them all, and writes as many as there is room for.
static __global__ void __launch_bounds__(block_size)
    list_pairs(PairBatch batch, Count room, PointPair* pairs, Count* found) {
  sweep(batch, [&](PointPair pair, float square, std::uint32_t /*weight*/) {
    if (square > batch.cutoff_squared) return;
    if (const Count place = atomicAdd(found, Count{1}); place < room) pairs[place] = pair;
  });
}

}  // namespace molrun::gpu
