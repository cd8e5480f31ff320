// Structures and sequences, in the forms that the kernels take.
#pragma once

#include <string_view>

#include "analysis/kernels/kernels.hpp"

namespace molrun::analysis {

// `weights` has a weight for each atom. They need not add up to one.
void add_structure(Ensemble& ensemble, std::span<const Vec3> positions, std::span<const float> weights);

// Appends the structures of `from` to `to`, and leaves `from` empty.
void move_structures(Ensemble& from, Ensemble& to);

// `row` is of capital letters, and '-' for a gap. All have the same length.
void add_sequence(Sequences& sequences, std::string_view row);

}  // namespace molrun::analysis
