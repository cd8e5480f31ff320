// Every item of a set against every later one. A block of 16 by 16 threads takes a tile of the matrix, and
// brings its items through shared memory a stretch at a time.
#pragma once

#include "analysis/kernels/hip/builtins.hpp"
#include "analysis/kernels/qcp.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): device code has no std::array
namespace molrun::analysis::gpu {

MOLRUN_DEVICE unsigned thread_row() { return thread_index() / block_side; }
MOLRUN_DEVICE unsigned thread_column() { return thread_index() % block_side; }

// Whether the block's tile has a pair whose row comes before its column.
template <typename Word>
MOLRUN_DEVICE bool is_needed(const Slab<Word>& rows, const Slab<Word>& columns, unsigned tile) {
  return rows.first + block_y() * tile < columns.first + (block_x() + 1) * tile;
}

// Transposed, so that neighbouring threads read neighbouring words both here and later. The spare column
// spreads the writes over the banks. What lies beyond the slab is zero.
template <typename Word, typename Shared, unsigned Stretch, unsigned Padded>
MOLRUN_DEVICE void load_stretch(const Slab<Word>& slab, unsigned tile_index, Count start,
                                Shared (&to)[Stretch][Padded]) {
  for (unsigned i = thread_index(); i < Stretch * (Padded - 1); i += block_size) {
    const unsigned item = tile_index * (Padded - 1) + i / Stretch;
    const Count word = start + i % Stretch;
    to[i % Stretch][i / Stretch] =
        item < slab.count && word < slab.length ? slab.words[item * slab.length + word] : Word{};
  }
}

// A thread has two rows and two columns, and so 36 sums in registers.
MOLRUN_KERNEL void fill_rmsds_1(FillRmsds job) {
  const auto [rows, columns, row_squares, column_squares, rmsds] = job;
  constexpr unsigned stretch = 3 * 16;
  MOLRUN_SHARED double left[stretch][rmsd_tile + 1];
  MOLRUN_SHARED double right[stretch][rmsd_tile + 1];
  if (!is_needed(rows, columns, rmsd_tile)) return;
  double sums[4][9] = {};
  for (Count start = 0; start < rows.length; start += stretch) {
    load_stretch(rows, block_y(), start, left);
    load_stretch(columns, block_x(), start, right);
    sync_threads();
    MOLRUN_UNROLL(2)
    for (unsigned at = 0; at < stretch; at += 3) {
      MOLRUN_UNROLL(36)
      for (unsigned k = 0; k < 36; ++k) {
        sums[k / 9][k % 9] += left[at + k % 9 / 3][thread_row() + k / 18 * block_side] *
                              right[at + k % 3][thread_column() + k / 9 % 2 * block_side];
      }
    }
    sync_threads();
  }
  MOLRUN_UNROLL(4)
  for (unsigned k = 0; k < 4; ++k) {
    const Count i = block_y() * rmsd_tile + thread_row() + k / 2 * block_side;
    const Count j = block_x() * rmsd_tile + thread_column() + k % 2 * block_side;
    if (i < rows.count && j < columns.count) {
      rmsds[i * columns.count + j] = qcp::rmsd_of(sums[k], (row_squares[i] + column_squares[j]) / 2);
    }
  }
}

// A thread has four rows and four columns.
MOLRUN_KERNEL void fill_products_1(FillProducts job) {
  const auto [rows, columns, products] = job;
  constexpr unsigned stretch = 32;
  MOLRUN_SHARED double left[stretch][product_tile + 1];
  MOLRUN_SHARED double right[stretch][product_tile + 1];
  if (!is_needed(rows, columns, product_tile)) return;
  double sums[16] = {};
  for (Count start = 0; start < rows.length; start += stretch) {
    load_stretch(rows, block_y(), start, left);
    load_stretch(columns, block_x(), start, right);
    sync_threads();
    MOLRUN_UNROLL(2)
    for (unsigned at = 0; at < stretch; ++at) {
      MOLRUN_UNROLL(16)
      for (unsigned k = 0; k < 16; ++k) {
        sums[k] +=
            left[at][thread_row() + k / 4 * block_side] * right[at][thread_column() + k % 4 * block_side];
      }
    }
    sync_threads();
  }
  MOLRUN_UNROLL(16)
  for (unsigned k = 0; k < 16; ++k) {
    const Count i = block_y() * product_tile + thread_row() + k / 4 * block_side;
    const Count j = block_x() * product_tile + thread_column() + k % 4 * block_side;
    if (i < rows.count && j < columns.count) products[i * columns.count + j] = sums[k];
  }
}

// A thread has four rows and four columns. A similar pair counts for both.
MOLRUN_KERNEL void count_similar_1(CountSimilar job) {
  const auto [rows, columns, most_differences, row_counts, column_counts] = job;
  constexpr unsigned stretch = 5 * letter_planes;
  MOLRUN_SHARED unsigned left[stretch][similar_tile + 1];
  MOLRUN_SHARED unsigned right[stretch][similar_tile + 1];
  MOLRUN_SHARED unsigned found[2][similar_tile];  // of the rows, and of the columns
  if (!is_needed(rows, columns, similar_tile)) return;
  const unsigned thread = thread_index();
  if (thread < 2 * similar_tile) found[thread / similar_tile][thread % similar_tile] = 0;
  unsigned differences[16] = {};
  for (Count start = 0; start < rows.length; start += stretch) {
    load_stretch(rows, block_y(), start, left);
    load_stretch(columns, block_x(), start, right);
    sync_threads();
    MOLRUN_UNROLL(1)
    for (unsigned at = 0; at < stretch; at += letter_planes) {
      MOLRUN_UNROLL(16)
      for (unsigned k = 0; k < 16; ++k) {
        unsigned differs = 0;
        for (unsigned word = at; word < at + letter_planes; ++word) {
          differs |= left[word][thread_row() + k / 4 * block_side] ^
                     right[word][thread_column() + k % 4 * block_side];
        }
        differences[k] += static_cast<unsigned>(__builtin_popcount(differs));
      }
    }
    sync_threads();
  }
  const unsigned top = block_y() * similar_tile;
  const unsigned edge = block_x() * similar_tile;
  MOLRUN_UNROLL(16)
  for (unsigned k = 0; k < 16; ++k) {
    const unsigned i = thread_row() + k / 4 * block_side;
    const unsigned j = thread_column() + k % 4 * block_side;
    if (differences[k] > most_differences || top + i >= rows.count || edge + j >= columns.count ||
        rows.first + top + i >= columns.first + edge + j) {
      continue;
    }
    atomic_add(&found[0][i], 1U);
    atomic_add(&found[1][j], 1U);
  }
  sync_threads();
  if (thread >= similar_tile) return;
  if (found[0][thread] > 0) atomic_add(&row_counts[top + thread], found[0][thread]);
  if (found[1][thread] > 0) atomic_add(&column_counts[edge + thread], found[1][thread]);
}

}  // namespace molrun::analysis::gpu
// NOLINTEND(modernize-avoid-c-arrays)
