// Sorting atoms into cells, so that the kernels look only at pairs that may be near.
#pragma once

#include "analysis/kernels/kernels.hpp"

namespace molrun::analysis {

// Covers each ordered pair of one set, an atom with itself included.
PairSearch search_within(std::span<const Vec3> atoms, float cutoff, const Box& box = {});

// Covers each pair of one atom from each set. The first set's atoms are the first points, in another order.
PairSearch search_between(std::span<const Vec3> first, std::span<const Vec3> second, float cutoff,
                          const Box& box = {});

// How many distances a kernel will work out.
double candidates_of(const PairSearch& search);

// The pairs of atoms that are no farther apart than the cut-off: each once, the lower first, and sorted.
std::vector<PointPair> close_atoms(const PairSearch& search, Kernels& kernels);

}  // namespace molrun::analysis
