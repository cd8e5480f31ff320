// NumPy's arrays of floats, read row by row so that a large one is never in memory as a whole.
#pragma once

#include <span>

#include "analysis/formats/gzip.hpp"

namespace molrun::analysis {

using FloatRowVisitor = std::function<void(std::span<const float>)>;

// The most numbers that a reader holds at once. docs/reference/limits.md states it.
inline constexpr std::size_t most_row_values = 100'000'000;

// An array of little-endian floats that is still in its file. It can be read once.
struct StoredArray {
  std::vector<std::size_t> shape;  // empty for a single number
  std::size_t item_bytes = 4;      // 2, 4 or 8
  bool is_by_columns = false;      // Fortran's order
  BlockReader next_block;

  // A double, since the shape in a damaged file could overflow an integer.
  [[nodiscard]] double count() const;
};

// A row runs along the last axis. Fails unless the bytes are as many as the shape says.
void for_each_row(const StoredArray& array, const FloatRowVisitor& visit);

// All the rows, one after another.
std::vector<float> values_of(const StoredArray& array);

// Reads the header of an .npy file.
StoredArray open_npy(const BlockReader& next_block);

// Visits each array of an .npz file whose name is among `keys`.
void for_each_npz_array(const fs::path& file, const std::vector<std::string>& keys,
                        const std::function<void(const std::string&, const StoredArray&)>& visit);

}  // namespace molrun::analysis
