// Every item of a set against every later one. A block of 16 by 16 threads takes a tile of the matrix, and
// brings its items through shared memory a stretch at a time.
#pragma once

#include <hip/hip_runtime.h>

#include "analysis/kernels/kernels.hpp"
#include "analysis/kernels/qcp.hpp"

#define MOLRUN_PRAGMA(text) _Pragma(#text)
#if defined(__HIP__) || defined(__CUDACC__)
#define MOLRUN_UNROLL(times) MOLRUN_PRAGMA(unroll times)
#else
#define MOLRUN_UNROLL(times)
#endif

namespace molrun::gpu {

inline constexpr unsigned side = 16;  // of a block
inline constexpr unsigned rmsd_tile = 2 * side;
inline constexpr unsigned similar_tile = 4 * side;

// Some of the items, one after another: the rows of a part of the matrix, or its columns.
template <typename Word>
struct Slab {
  const Word* words;
  std::size_t length;  // of an item
  std::uint32_t first;
  std::uint32_t count;
};

// Whether the block's tile has a pair whose row comes before its column.
template <typename Word>
__device__ bool is_needed(const Slab<Word>& rows, const Slab<Word>& columns, unsigned tile) {
  return rows.first + blockIdx.y * tile < columns.first + (blockIdx.x + 1) * tile;
}

// Transposed, so that neighbouring threads read neighbouring words both here and later. The spare column
// spreads the writes over the banks. What lies beyond the slab is zero.
template <typename Word, typename Shared, unsigned Stretch, unsigned Padded>
__device__ void load_stretch(const Slab<Word>& slab, unsigned tile_index, std::size_t start,
                             Shared (&to)[Stretch][Padded]) {
  for (unsigned i = threadIdx.y * side + threadIdx.x; i < Stretch * (Padded - 1); i += side * side) {
    const std::uint32_t item = tile_index * (Padded - 1) + i / Stretch;
    const std::size_t word = start + i % Stretch;
    to[i % Stretch][i / Stretch] =
        item < slab.count && word < slab.length ? slab.words[item * slab.length + word] : Word{};
  }
}

// A thread has two rows and two columns, and so 36 sums in registers.
static __global__ void __launch_bounds__(side* side)
    fill_rmsds(Slab<float> rows, Slab<float> columns, const double* row_squares, const double* column_squares,
               float* rmsds) {
  constexpr unsigned stretch = 3 * 16;
  __shared__ double left[stretch][rmsd_tile + 1];
  __shared__ double right[stretch][rmsd_tile + 1];
  if (!is_needed(rows, columns, rmsd_tile)) return;
  double sums[4][9] = {};
  for (std::size_t start = 0; start < rows.length; start += stretch) {
    load_stretch(rows, blockIdx.y, start, left);
    load_stretch(columns, blockIdx.x, start, right);
    __syncthreads();
    MOLRUN_UNROLL(2)
    for (unsigned at = 0; at < stretch; at += 3) {
      MOLRUN_UNROLL(36)
      for (unsigned k = 0; k < 36; ++k) {
        sums[k / 9][k % 9] += left[at + k % 9 / 3][threadIdx.y + k / 18 * side] *
                              right[at + k % 3][threadIdx.x + k / 9 % 2 * side];
      }
    }
    __syncthreads();
  }
  MOLRUN_UNROLL(4)
  for (unsigned k = 0; k < 4; ++k) {
    const std::size_t i = blockIdx.y * rmsd_tile + threadIdx.y + k / 2 * side;
    const std::size_t j = blockIdx.x * rmsd_tile + threadIdx.x + k % 2 * side;
    if (i < rows.count && j < columns.count) {
      rmsds[i * columns.count + j] = qcp::rmsd_of(sums[k], (row_squares[i] + column_squares[j]) / 2);
    }
  }
}

// A thread has four rows and four columns. A similar pair counts for both.
static __global__ void __launch_bounds__(side* side)
    count_similar(Slab<std::uint32_t> rows, Slab<std::uint32_t> columns, std::uint32_t most_differences,
                  std::uint32_t* row_counts, std::uint32_t* column_counts) {
  constexpr unsigned planes = Sequences::planes;
  constexpr unsigned stretch = 5 * planes;
  __shared__ std::uint32_t left[stretch][similar_tile + 1];
  __shared__ std::uint32_t right[stretch][similar_tile + 1];
  __shared__ std::uint32_t found[2][similar_tile];  // of the rows, and of the columns
  if (!is_needed(rows, columns, similar_tile)) return;
  const unsigned thread = threadIdx.y * side + threadIdx.x;
  if (thread < 2 * similar_tile) found[thread / similar_tile][thread % similar_tile] = 0;
  std::uint32_t differences[16] = {};
  for (std::size_t start = 0; start < rows.length; start += stretch) {
    load_stretch(rows, blockIdx.y, start, left);
    load_stretch(columns, blockIdx.x, start, right);
    __syncthreads();
    MOLRUN_UNROLL(1)
    for (unsigned at = 0; at < stretch; at += planes) {
      MOLRUN_UNROLL(16)
      for (unsigned k = 0; k < 16; ++k) {
        std::uint32_t differs = 0;
        for (unsigned word = at; word < at + planes; ++word) {
          differs |= left[word][threadIdx.y + k / 4 * side] ^ right[word][threadIdx.x + k % 4 * side];
        }
        differences[k] += static_cast<std::uint32_t>(__popc(differs));
      }
    }
    __syncthreads();
  }
  const std::uint32_t top = blockIdx.y * similar_tile;
  const std::uint32_t edge = blockIdx.x * similar_tile;
  MOLRUN_UNROLL(16)
  for (unsigned k = 0; k < 16; ++k) {
    const unsigned i = threadIdx.y + k / 4 * side;
    const unsigned j = threadIdx.x + k % 4 * side;
    if (differences[k] > most_differences || top + i >= rows.count || edge + j >= columns.count ||
        rows.first + top + i >= columns.first + edge + j) {
      continue;
    }
    atomicAdd(&found[0][i], 1U);
    atomicAdd(&found[1][j], 1U);
  }
  __syncthreads();
  if (thread >= similar_tile) return;
  if (found[0][thread] > 0) atomicAdd(&row_counts[top + thread], found[0][thread]);
  if (found[1][thread] > 0) atomicAdd(&column_counts[edge + thread], found[1][thread]);
}

}  // namespace molrun::gpu
