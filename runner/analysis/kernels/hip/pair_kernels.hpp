// Distances between near points. Like the other kernels, these share data only through shared memory and
// barriers, and so do not depend on the size of a wavefront.
#pragma once

#include "analysis/kernels/hip/builtins.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): device code has no std::array
namespace molrun::analysis::gpu {

inline constexpr unsigned shared_bins = 4096;

// A block holds a patch in shared memory. Its threads form teams, each of which takes a range at a time.
template <typename Visit>
MOLRUN_DEVICE void sweep(const PairBatch& batch, const Visit& visit) {
  constexpr unsigned team_size = 32;
  MOLRUN_SHARED float own[Patch::most_points][3];
  const unsigned thread = thread_index();
  for (unsigned p = block_x(); p < batch.patch_count; p += batch.blocks) {
    const Patch patch = batch.patches[p];
    const unsigned own_count = patch.points.end - patch.points.begin;
    if (thread < own_count) {
      const float* point =
          batch.own_points + Count{3} * (patch.points.begin - batch.first_own_point + thread);
      for (unsigned axis = 0; axis < 3; ++axis) own[thread][axis] = point[axis];
    }
    sync_threads();
    for (unsigned r = patch.ranges.begin + thread / team_size; r < patch.ranges.end;
         r += block_size / team_size) {
      const Range range = batch.ranges[r - batch.first_range];
      const unsigned end = min(range.end, batch.window.end);
      for (unsigned j = max(range.begin, batch.window.begin) + thread % team_size; j < end; j += team_size) {
        const float* other = batch.window_points + Count{3} * (j - batch.window.begin);
        const float x = other[0];
        const float y = other[1];
        const float z = other[2];
        for (unsigned i = 0; i < own_count; ++i) {
          const float dx = x - own[i][0];
          const float dy = y - own[i][1];
          const float dz = z - own[i][2];
          visit(patch.points.begin + i, j, dx * dx + dy * dy + dz * dz, patch.weight);
        }
      }
    }
    sync_threads();
  }
}

MOLRUN_KERNEL void count_distances_1(CountDistances job) {
  MOLRUN_SHARED unsigned own_counts[shared_bins];
  for (unsigned bin = thread_index(); bin < shared_bins; bin += block_size) own_counts[bin] = 0;
  sweep(job.batch, [&](unsigned /*first*/, unsigned /*second*/, float square, unsigned weight) {
    if (square == 0 || square >= job.batch.cutoff_squared) return;
    const float place = __builtin_sqrtf(square) * job.per_bin + 0.5F;
    const unsigned bin = min(static_cast<unsigned>(place), job.bins - 1);
    if (bin >= shared_bins) {
      atomic_add(&job.counts[bin], Count{weight});
    } else if (atomic_add(&own_counts[bin], weight) + weight < weight) {
      atomic_add(&job.counts[bin], Count{1} << 32U);  // the carry
    }
  });
  for (unsigned bin = thread_index(); bin < min(job.bins, shared_bins); bin += block_size) {
    if (own_counts[bin] > 0) atomic_add(&job.counts[bin], Count{own_counts[bin]});
  }
}

// It counts them all, and writes as many as there is room for.
MOLRUN_KERNEL void list_pairs_1(ListPairs job) {
  sweep(job.batch, [&](unsigned first, unsigned second, float square, unsigned /*weight*/) {
    if (square > job.batch.cutoff_squared) return;
    if (const Count place = atomic_add(job.found, Count{1}); place < job.room) {
      job.pairs[2 * place] = first;
      job.pairs[2 * place + 1] = second;
    }
  });
}

}  // namespace molrun::analysis::gpu
// NOLINTEND(modernize-avoid-c-arrays)
