// Distances between near points. Like the other kernels, these share data only through shared memory and
// barriers, and so do not depend on the size of a wavefront.
#pragma once

#include "analysis/kernels/hip/builtins.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): device code has no std::array
namespace molrun::analysis::gpu {

inline constexpr unsigned shared_bins = 4096;

// Two points, and the way from the first to the second.
struct Offset {
  unsigned first;
  unsigned second;
  float x;
  float y;
  float z;

  [[nodiscard]] MOLRUN_DEVICE float square() const { return x * x + y * y + z * z; }
  [[nodiscard]] MOLRUN_DEVICE float along(const float* unit) const {
    return x * unit[0] + y * unit[1] + z * unit[2];
  }
};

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
          visit(Offset{patch.points.begin + i, j, x - own[i][0], y - own[i][1], z - own[i][2]}, patch.weight);
        }
      }
    }
    sync_threads();
  }
}

MOLRUN_KERNEL void count_distances_1(CountDistances job) {
  MOLRUN_SHARED unsigned own_counts[shared_bins];
  for (unsigned bin = thread_index(); bin < shared_bins; bin += block_size) own_counts[bin] = 0;
  sweep(job.batch, [&](const Offset& pair, unsigned weight) {
    const float square = pair.square();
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
MOLRUN_DEVICE void list(const ListPairs& job, const Offset& pair) {
  if (const Count place = atomic_add(job.found, Count{1}); place < job.room) {
    job.pairs[2 * place] = pair.first;
    job.pairs[2 * place + 1] = pair.second;
  }
}

MOLRUN_KERNEL void list_pairs_1(ListPairs job) {
  sweep(job.batch, [&](const Offset& pair, unsigned /*weight*/) {
    if (pair.square() <= job.batch.cutoff_squared) list(job, pair);
  });
}

MOLRUN_KERNEL void list_hydrogen_bonds_1(ListHydrogenBonds job) {
  const PairBatch& batch = job.list.batch;
  sweep(batch, [&](const Offset& pair, unsigned /*weight*/) {
    if (pair.square() > batch.cutoff_squared) return;
    const float ahead = pair.along(job.directions + Count{3} * (pair.first - batch.first_own_point));
    if (ahead > job.least_cosine * __builtin_sqrtf(pair.square())) list(job.list, pair);
  });
}

MOLRUN_KERNEL void bury_dots_1(BuryDots job) {
  sweep(job.batch, [&](const Offset& pair, unsigned /*weight*/) {
    if (pair.square() > job.batch.cutoff_squared) return;
    const unsigned own = pair.first - job.batch.first_own_point;
    const float radius = job.own_radii[own];
    const float other = job.window_radii[pair.second - job.batch.window.begin];
    const float rim = (pair.square() + (radius - other) * (radius + other)) / (2 * radius);
    unsigned buried = 0;
    MOLRUN_UNROLL(4)
    for (unsigned dot = 0; dot < dots_on_a_sphere; ++dot) {
      buried |= (pair.along(job.dots + Count{3} * dot) > rim ? 1U : 0U) << dot;
    }
    if (buried != 0) atomic_or(&job.buried[own], buried);
  });
}

}  // namespace molrun::analysis::gpu
// NOLINTEND(modernize-avoid-c-arrays)
