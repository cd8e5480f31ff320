// A strip of the matrix of similar sequences. A part of cpu.cpp, which includes it once for each instruction
// set.

// Counts similar sequences (with at most `most_differences` mismatches) in 128 columns of the all-against-all
// comparison of an alignment. Each vector lane has a column's sequence, and a row's sequence is broadcast to
// all lanes.
class SimilarStrip {
 public:
  static constexpr std::size_t width = 128;

  SimilarStrip(const Sequences& sequences, std::size_t first, std::uint32_t most_differences)
      : sequences_(sequences),
        first_(first),
        end_(std::min(first + width, sequences.count)),
        length_(sequences.words * Sequences::planes),
        too_many_(static_cast<std::int32_t>(most_differences + 1)),
        panels_(width * length_, ~0U) {  // the last strip is padded with a letter that never matches
    for (std::size_t column = 0; column < end_ - first; ++column) {
      for (std::size_t at = 0; at < length_; ++at) {
        panels_[(column / lanes * length_ + at) * lanes + column % lanes] =
            sequences.bits[(first + column) * length_ + at];
      }
    }
  }

  // A similar pair adds to its column's count, and also to its row's unless that row is one of the strip's
  // own columns. Such a pair is met twice.
  void count(std::span<std::atomic<std::uint32_t>> counts) const {
    const Counts d;
    HWY_ALIGN std::array<std::int32_t, width> of_columns{};
    for (std::size_t top = 0; top < end_; top += height) {
      std::array<std::size_t, height> of_rows{};
      for (std::size_t column = 0; column < width; column += breadth * lanes) {
        const Block block = differences(top, column);
#pragma GCC unroll 8
        for (std::size_t k = 0; k < block.size(); ++k) {
          if (top + k / breadth >= end_) break;
          const auto is_similar = hn::Lt(block[k], hn::Set(d, too_many_));
          std::int32_t* sums = &of_columns[column + k % breadth * lanes];
          hn::Store(hn::Sub(hn::Load(d, sums), hn::VecFromMask(d, is_similar)), d, sums);
          of_rows[k / breadth] += hn::CountTrue(d, is_similar);
        }
      }
      for (std::size_t row = 0; row < height && top < first_; ++row) {
        if (of_rows[row] > 0) counts[top + row] += static_cast<std::uint32_t>(of_rows[row]);
      }
    }
    for (std::size_t j = first_; j < end_; ++j) {
      counts[j] += static_cast<std::uint32_t>(of_columns[j - first_]);
    }
  }

 private:
  // Highway's tag for a SIMD vector of words, each of which holds one bit of each of 32 letters.
  using Words = hn::ScalableTag<std::uint32_t>;
  // Highway's tag for a SIMD vector of counters.
  using Counts = hn::ScalableTag<std::int32_t>;

  static constexpr std::size_t lanes = HWY_LANES(std::uint32_t);
  static constexpr std::size_t height = 4;                             // of a tile, in rows
  static constexpr std::size_t breadth = HWY_MAX_BYTES >= 64 ? 2 : 1;  // of a tile, in vectors of columns

  // The number of differences for each pair in a tile of rows and columns.
  using Block = std::array<hn::Vec<Counts>, height * breadth>;

  // The numbers of differences in one tile. Counting stops once every pair in the tile has too many.
  [[nodiscard]] HWY_INLINE Block differences(std::size_t top, std::size_t column) const {
    const Counts d;
    std::array<const std::uint32_t*, height> rows;
    for (std::size_t row = 0; row < height; ++row) {
      rows[row] = &sequences_.bits[std::min(top + row, end_ - 1) * length_];
    }
    const std::uint32_t* panel = &panels_[column * length_];
    Block block;
    block.fill(hn::Zero(d));
    for (std::size_t word = 0; word < sequences_.words; ++word) {
      auto fewest = hn::Set(d, too_many_);
#pragma GCC unroll 8
      for (std::size_t k = 0; k < block.size(); ++k) {
        auto differs = hn::Zero(Words());
#pragma GCC unroll 5
        for (std::size_t plane = 0; plane < Sequences::planes; ++plane) {
          const std::size_t at = word * Sequences::planes + plane;
          const auto theirs = hn::Load(Words(), panel + (k % breadth * length_ + at) * lanes);
          differs = hn::Or(differs, hn::Xor(theirs, hn::Set(Words(), rows[k / breadth][at])));
        }
        block[k] = hn::Add(block[k], hn::BitCast(d, hn::PopulationCount(differs)));
        fewest = hn::Min(fewest, block[k]);
      }
      if (word % 2 == 1 && hn::AllTrue(d, hn::Eq(fewest, hn::Set(d, too_many_)))) break;
    }
    return block;
  }

  const Sequences& sequences_;
  std::size_t first_;
  std::size_t end_;
  std::size_t length_;
  std::int32_t too_many_;
  AlignedVector<std::uint32_t> panels_;  // for each `lanes` columns, their words side by side
};
