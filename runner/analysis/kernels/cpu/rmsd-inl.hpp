// A strip of the RMSD matrix. A part of cpu.cpp, which includes it once for each instruction set.

// Computes a few columns of the RMSD matrix as a matrix product. Each vector lane has a column's structure,
// and a row's structure is broadcast to all lanes.
class RmsdStrip {
 public:
  static constexpr std::size_t width = 32;

  RmsdStrip(const Offsets& offsets, std::size_t first)
      : offsets_(offsets),
        first_(first),
        end_(std::min(first + width, offsets.size)),
        panels_(width * 3 * offsets.atoms) {
    for (std::size_t column = 0; column < width; ++column) {
      const std::size_t j = std::min(first + column, end_ - 1);
      float* panel = &panels_[column / lanes * lanes * 3 * offsets.atoms + column % lanes];
      for (std::size_t at = 0; at < 3 * offsets.atoms; ++at) {
        panel[at * lanes] = offsets.of(j)[at % 3 * offsets.atoms + at / 3];
      }
      for (std::size_t k = 0; k < 9; ++k) column_terms_[k][column] = offsets.column_term(j, k);
      squares_[column] = offsets.squares(j);
      lengths_[column] = offsets.length(j);
    }
  }

  void fill(std::span<float> matrix) {
    const std::size_t size = offsets_.size;
    for (std::size_t top = 0; top < end_; top += band) {
      covariances_.fill(column_terms_);
      for (std::size_t start = 0; start < offsets_.atoms; start += stretch) {
        for (std::size_t column = 0; column < width; column += lanes) {
          for (std::size_t row = 0; row < band; row += height) multiply(top, row, column, start);
        }
      }
      const std::size_t bottom = std::min(top + band, end_);
      std::array<std::array<float, width>, band> rmsds;
      for (std::size_t i = top; i < bottom; ++i) {
        rmsds[i - top] = solve(i, covariances_[i - top]);
        settle(i, rmsds[i - top]);
        const std::size_t from = std::max(first_, i);
        std::copy_n(&rmsds[i - top][from - first_], end_ - from, &matrix[i * size + from]);
      }
      for (std::size_t j = first_; j < end_; ++j) {
        for (std::size_t i = top; i < std::min(bottom, j); ++i) {
          matrix[j * size + i] = rmsds[i - top][j - first_];
        }
      }
    }
  }

 private:
  // The nine entries of the covariance matrix, each for all the structures of a strip.
  using Covariances = std::array<std::array<double, width>, 9>;

  static constexpr std::size_t lanes = HWY_LANES(float);
  static constexpr std::size_t height = HWY_MAX_BYTES >= 64 ? 3 : 1;  // as many as there are registers for
  // Cache blocking: `band` rows are multiplied by `stretch` atoms at a time, which stay in the L1 cache. No
  // sum in floats has more terms than `stretch`.
  static constexpr std::size_t band = 12;
  static constexpr std::size_t stretch = 144;

  HWY_NOINLINE void multiply(std::size_t top, std::size_t row, std::size_t column, std::size_t start) {
    const hn::ScalableTag<float> d;
    const std::size_t atoms = offsets_.atoms;
    std::array<const float*, 3 * height> rows;
    for (std::size_t k = 0; k < rows.size(); ++k) {
      rows[k] = offsets_.of(std::min(top + row + k / 3, end_ - 1)) + k % 3 * atoms;
    }
    std::array<hn::Vec<decltype(d)>, 9 * height> sums;
    sums.fill(hn::Zero(d));
    const float* panel = &panels_[3 * (column * atoms + start * lanes)];
#pragma GCC unroll 2
    for (std::size_t atom = start, end = std::min(start + stretch, atoms); atom < end;
         ++atom, panel += 3 * lanes) {
      const std::array others{hn::Load(d, panel), hn::Load(d, panel + lanes), hn::Load(d, panel + 2 * lanes)};
#pragma GCC unroll 27
      for (std::size_t k = 0; k < sums.size(); ++k) {
        sums[k] = hn::MulAdd(hn::Set(d, rows[k / 3][atom]), others[k % 3], sums[k]);
      }
    }
#pragma GCC unroll 27
    for (std::size_t k = 0; k < sums.size(); ++k) {
      HWY_ALIGN std::array<float, lanes> part;
      hn::Store(sums[k], d, part.data());
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        covariances_[row + k / 9][k % 9][column + lane] += part[lane];
      }
    }
  }

  // Floats put an error of less than 1e-6 times the two offsets' lengths into the square of an RMSD. Where
  // that could be 1e-5 in the RMSD itself, it is worked out again.
  void settle(std::size_t i, std::array<float, width>& rmsds) const {
    const float doubt = 0.05F * offsets_.length(i);
    for (std::size_t j = std::max(first_, i + 1); j < end_; ++j) {
      if (rmsds[j - first_] < doubt * lengths_[j - first_]) rmsds[j - first_] = offsets_.exact_rmsd(i, j);
    }
    if (i >= first_) rmsds[i - first_] = 0;
  }

  // Plain loops over the GPU's own formulas, for the compiler to vectorise.
  [[nodiscard]] HWY_NOINLINE std::array<float, width> solve(std::size_t i, Covariances& c) const {
    for (std::size_t k = 0; k < c.size(); ++k) {
      const double term = offsets_.row_term(i, k);
      for (double& entry : c[k]) entry += term;
    }
    const double row_squares = offsets_.squares(i);
    std::array<double, width> c2;
    std::array<double, width> c1;
    std::array<double, width> c0;
    std::array<double, width> overlaps;
    for (std::size_t j = 0; j < width; ++j) {
      const qcp::Quartic quartic = qcp::quartic_of({c[0][j], c[1][j], c[2][j]}, {c[3][j], c[4][j], c[5][j]},
                                                   {c[6][j], c[7][j], c[8][j]});
      c2[j] = quartic.c2;
      c1[j] = quartic.c1;
      c0[j] = quartic.c0;
      overlaps[j] = (row_squares + squares_[j]) / 2;
    }
    std::int64_t unsettled = 1;
    for (int step = 0; step < qcp::most_steps && unsettled > 0; ++step) {
      unsettled = 0;
      for (std::size_t j = 0; j < width; ++j) {
        const double descent = qcp::descent({c2[j], c1[j], c0[j]}, overlaps[j]);
        overlaps[j] -= descent;
        unsettled += descent > qcp::tolerance * overlaps[j] ? 1 : 0;
      }
    }
    std::array<float, width> rmsds;
    for (std::size_t j = 0; j < width; ++j) {
      rmsds[j] = qcp::rmsd_from((row_squares + squares_[j]) / 2, overlaps[j]);
    }
    return rmsds;
  }

  const Offsets& offsets_;
  std::size_t first_;
  std::size_t end_;
  AlignedVector<float> panels_;  // for each `lanes` columns, their coordinates side by side
  std::array<double, width> squares_{};
  std::array<float, width> lengths_{};
  alignas(64) Covariances column_terms_{};
  alignas(64) std::array<Covariances, band> covariances_{};
};
