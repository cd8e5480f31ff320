// The pieces of a pair search. The GPU's kernels use them too, so this includes no header.
#pragma once

namespace molrun {

struct Range {
  unsigned begin = 0;
  unsigned end = 0;
};

// A few points, each of which is compared with every point of some ranges.
struct Patch {
  static constexpr unsigned most_points = 64;

  Range points;
  Range ranges;
  unsigned weight = 1;  // 2 where each pair stands for its reverse too
};

}  // namespace molrun
