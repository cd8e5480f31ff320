// The pieces of a pair search. The GPU's kernels use them too, so this includes no header.
#pragma once

namespace molrun::analysis {

// On each atom's sphere, for the accessible surface. They fit the bits of a word.
inline constexpr unsigned dots_on_a_sphere = 32;

// A half-open range of indices: from `begin` up to, but not including, `end`.
struct Range {
  unsigned begin = 0;
  unsigned end = 0;
};

// A unit of work in a neighbour search: a few points that lie together, and the ranges of points that they
// have to be compared with.
struct Patch {
  static constexpr unsigned most_points = 64;

  Range points;         // indices into PairSearch::points
  Range ranges;         // indices into PairSearch::ranges
  unsigned weight = 1;  // 2 where each pair stands for its reverse too
};

}  // namespace molrun::analysis
