// The pieces of a pair search. The GPU's kernels use them too, so this includes no header.
#pragma once

namespace molrun::analysis {

// The indices from `begin` up to, but not including, `end`.
struct Range {
  unsigned begin = 0;
  unsigned end = 0;
};

// One piece of work in a pair search: a few points, each of which is compared with every point of some
// ranges.
struct Patch {
  static constexpr unsigned most_points = 64;

  Range points;         // indices into PairSearch::points
  Range ranges;         // indices into PairSearch::ranges
  unsigned weight = 1;  // 2 where each pair stands for its reverse too
};

}  // namespace molrun::analysis
