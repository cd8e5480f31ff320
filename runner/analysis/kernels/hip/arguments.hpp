// What the host passes to the kernels. Each kernel takes one struct, whose member `kernel` is the kernel's
// name. The number in that name changes whenever the struct does, so that a module built from older source is
// refused.
#pragma once

#include "analysis/kernels/patch.hpp"

namespace molrun::analysis::gpu {

// A counter, of the type that the GPU's atomic addition takes.
using Count = unsigned long long;

inline constexpr unsigned block_side = 16;
inline constexpr unsigned block_size = block_side * block_side;  // threads, in every kernel
inline constexpr unsigned rmsd_tile = 2 * block_side;
inline constexpr unsigned product_tile = 4 * block_side;
inline constexpr unsigned similar_tile = 4 * block_side;
inline constexpr unsigned letter_planes = 5;

// The part of a search for close pairs of points that is in the GPU's memory at one time: some patches (small
// groups of neighbouring points), and a window (a consecutive run of the points that they are compared with).
// Indices are those of the whole search. A point is three floats.
struct PairBatch {
  const Patch* patches;
  unsigned patch_count;
  unsigned blocks;
  const Range* ranges;
  unsigned first_range;
  const float* own_points;
  unsigned first_own_point;
  const float* window_points;
  Range window;
  float cutoff_squared;
};

// The arguments of the GPU kernel that makes a histogram of the distances between points.
struct CountDistances {
  static constexpr const char* kernel = "count_distances_1";

  PairBatch batch;
  float per_bin;
  unsigned bins;
  Count* counts;
};

// The arguments of the GPU kernel that lists the pairs of points within a cut-off distance.
struct ListPairs {
  static constexpr const char* kernel = "list_pairs_1";

  PairBatch batch;
  Count room;
  unsigned* pairs;  // two indices each
  Count* found;
};

// The arguments of the GPU kernel that lists the close pairs whose angle makes them hydrogen bonds.
struct ListHydrogenBonds {
  static constexpr const char* kernel = "list_hydrogen_bonds_1";

  ListPairs list;
  const float* directions;  // three for each of the patches' own points
  float least_cosine;
};

// The arguments of the GPU kernel that finds the dots on each sphere that lie inside another sphere.
struct BuryDots {
  static constexpr const char* kernel = "bury_dots_1";

  PairBatch batch;
  const float* own_radii;
  const float* window_radii;
  const float* dots;  // three for each
  unsigned* buried;   // for each of the patches' own points
};

// A view of consecutive structures, vectors or sequences in GPU memory. They are the rows or the columns of
// one block of an all-against-all comparison.
template <typename Word>
struct Slab {
  const Word* words;
  Count length;  // of an item
  unsigned first;
  unsigned count;
};

// The arguments of the GPU kernel that computes one block of the matrix of RMSDs between all structures.
struct FillRmsds {
  static constexpr const char* kernel = "fill_rmsds_1";

  Slab<float> rows;
  Slab<float> columns;
  const double* row_squares;
  const double* column_squares;
  float* rmsds;
};

// The arguments of the GPU kernel that computes one block of the dot products of all vectors.
struct FillProducts {
  static constexpr const char* kernel = "fill_products_1";

  Slab<float> rows;
  Slab<float> columns;
  double* products;
};

// The arguments of the GPU kernel that compares two sets of aligned sequences, and counts the similar pairs.
struct CountSimilar {
  static constexpr const char* kernel = "count_similar_1";

  Slab<unsigned> rows;
  Slab<unsigned> columns;
  unsigned most_differences;
  unsigned* row_counts;
  unsigned* column_counts;
};

}  // namespace molrun::analysis::gpu
