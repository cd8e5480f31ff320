// A strip of the RMSD matrix. A part of cpu.cpp, which includes it once for each instruction set.

// The covariances are a matrix product: each lane has a column's structure, and a row's is broadcast to all.
class RmsdStrip {
 public:
  static constexpr std::size_t width = 32;

  RmsdStrip(const Ensemble& ensemble, std::size_t first)
      : ensemble_(ensemble),
        first_(first),
        end_(std::min(first + width, ensemble.size())),
        length_(3 * ensemble.atoms),
        panels_(width * length_),
        rows_(band * length_) {
    for (std::size_t column = 0; column < width; ++column) {
      const std::size_t structure = std::min(first + column, end_ - 1);
      widen(structure, &panels_[column / lanes * lanes * length_ + column % lanes], lanes);
      squares_[column] = ensemble.squares[structure];
    }
  }

  void fill(std::span<float> matrix) {
    const std::size_t size = ensemble_.size();
    for (std::size_t top = 0; top < end_; top += band) {
      for (std::size_t row = 0; row < band; ++row) {
        widen(std::min(top + row, end_ - 1), &rows_[row * length_], 1);
      }
      covariances_ = {};
      for (std::size_t start = 0; start < length_; start += stretch) {
        for (std::size_t column = 0; column < width; column += lanes) {
          for (std::size_t row = 0; row < band; row += height) multiply(row, column, start);
        }
      }
      for (std::size_t i = top; i < std::min(top + band, end_); ++i) {
        const std::array<float, width> rmsds = solve(covariances_[i - top], ensemble_.squares[i]);
        for (std::size_t j = std::max(first_, i); j < end_; ++j) {
          matrix[i * size + j] = matrix[j * size + i] = i == j ? 0 : rmsds[j - first_];
        }
      }
    }
  }

 private:
  using Covariances = std::array<std::array<double, width>, 9>;

  static constexpr std::size_t lanes = HWY_LANES(double);
  static constexpr std::size_t height = HWY_MAX_BYTES >= 64 ? 3 : 1;  // as many as there are registers for
  // A band of rows passes by a stretch of a panel, which is short enough to stay in the first cache.
  static constexpr std::size_t band = 12;
  static constexpr std::size_t stretch = 3 * (std::size_t{640} / lanes);

  HWY_INLINE void widen(std::size_t structure, double* to, std::size_t stride) const {
    const Vec3* from = &ensemble_.positions[structure * ensemble_.atoms];
    for (std::size_t atom = 0; atom < ensemble_.atoms; ++atom) {
      to[(3 * atom + 0) * stride] = from[atom].x;
      to[(3 * atom + 1) * stride] = from[atom].y;
      to[(3 * atom + 2) * stride] = from[atom].z;
    }
  }

  void multiply(std::size_t row, std::size_t column, std::size_t start) {
    const hn::ScalableTag<double> d;
    std::array<hn::Vec<decltype(d)>, 9 * height> sums;
#pragma GCC unroll 27
    for (std::size_t k = 0; k < sums.size(); ++k)
      sums[k] = hn::LoadU(d, &covariances_[row + k / 9][k % 9][column]);
    const double* panel = &panels_[column * length_ + start * lanes];
    const double* rows = &rows_[row * length_];
    for (std::size_t at = start, end = std::min(start + stretch, length_); at < end;
         at += 3, panel += 3 * lanes) {
      const std::array others{hn::Load(d, panel), hn::Load(d, panel + lanes), hn::Load(d, panel + 2 * lanes)};
#pragma GCC unroll 27
      for (std::size_t k = 0; k < sums.size(); ++k) {
        sums[k] = hn::MulAdd(hn::Set(d, rows[k / 9 * length_ + at + k / 3 % 3]), others[k % 3], sums[k]);
      }
    }
#pragma GCC unroll 27
    for (std::size_t k = 0; k < sums.size(); ++k)
      hn::StoreU(sums[k], d, &covariances_[row + k / 9][k % 9][column]);
  }

  // Plain loops over the GPU's own formulas, for the compiler to vectorise.
  [[nodiscard]] std::array<float, width> solve(const Covariances& c, double row_squares) const {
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

  const Ensemble& ensemble_;
  std::size_t first_;
  std::size_t end_;
  std::size_t length_;
  AlignedVector<double> panels_;  // for each `lanes` columns, their coordinates side by side
  std::vector<double> rows_;
  std::array<double, width> squares_{};
  alignas(64) std::array<Covariances, band> covariances_{};
};
