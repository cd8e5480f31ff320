// Preparing structures for the RMSD matrix. cpu.cpp includes this file once for each instruction set.

// The 3 by 3 covariance matrix of two structures, row by row.
using Covariance = std::array<double, 9>;

// A set of structures, each stored as its atoms' offsets from the first structure after superposition. This
// lets the CPU compute their RMSD matrix in floats: an RMSD is a small difference of large sums, which floats
// would lose, but the products of offsets are small.
class Offsets {
 public:
  Offsets(const Ensemble& ensemble, int threads)
      : atoms((ensemble.atoms + 15) / 16 * 16),
        size(ensemble.size()),
        terms_(size),
        values_((size + 1) * 3 * atoms) {
    const auto structure = [&](std::size_t i) {
      return std::span(ensemble.positions).subspan(i * ensemble.atoms, ensemble.atoms);
    };
    const std::vector<float> weights(ensemble.atoms, 1);
    store(size, [&](std::size_t atom) { return atom < ensemble.atoms ? structure(0)[atom] : Vec3{}; });
    common_ = product(size, size);
    parallel_for(threads, size, [&](std::size_t i) {
      const Fit turn{.rotation = fit_onto(structure(0), structure(i), weights).rotation};
      store(i, [&](std::size_t atom) {
        return atom < ensemble.atoms ? turn.apply(structure(i)[atom]) - structure(0)[atom] : Vec3{};
      });
      const auto trace = [](const Covariance& c) { return c[0] + c[4] + c[8]; };
      const Covariance with_first = product(i, size);
      const double own = trace(product(i, i));
      terms_[i] = {with_first, trace(common_) + 2 * trace(with_first) + own, std::sqrt(own)};
    });
  }

  // All x, then all y, then all z.
  [[nodiscard]] const float* of(std::size_t structure) const { return &values_[structure * 3 * atoms]; }

  // An entry of two structures' covariance is that of their offsets' product, and these two.
  [[nodiscard]] double row_term(std::size_t i, std::size_t k) const {
    return common_[k] + terms_[i].with_first[k];
  }
  [[nodiscard]] double column_term(std::size_t j, std::size_t k) const {
    return terms_[j].with_first[k % 3 * 3 + k / 3];
  }

  [[nodiscard]] double squares(std::size_t i) const { return terms_[i].squares; }
  [[nodiscard]] float length(std::size_t i) const { return static_cast<float>(terms_[i].length); }

  [[nodiscard]] HWY_NOINLINE float exact_rmsd(std::size_t i, std::size_t j) const {
    Covariance c = product(i, j);
    for (std::size_t k = 0; k < c.size(); ++k) c[k] += row_term(i, k) + column_term(j, k);
    return qcp::rmsd_of(c.data(), (squares(i) + squares(j)) / 2);
  }

  const std::size_t atoms;  // with zeros to fill the last vector
  const std::size_t size;

 private:
  // The parts of the covariance that depend on one structure alone, in doubles.
  struct Terms {
    Covariance with_first;
    double squares;
    double length;
  };

  template <typename Position>
  void store(std::size_t structure, const Position& position) {
    float* to = &values_[structure * 3 * atoms];
    for (std::size_t atom = 0; atom < atoms; ++atom) {
      const auto [x, y, z] = position(atom);
      std::tie(to[atom], to[atoms + atom], to[2 * atoms + atom]) = std::tuple(x, y, z);
    }
  }

  [[nodiscard]] Covariance product(std::size_t i, std::size_t j) const {
    const hn::ScalableTag<double> d;
    const hn::Rebind<float, decltype(d)> narrow;
    std::array<hn::Vec<decltype(d)>, 9> sums;
    sums.fill(hn::Zero(d));
    for (std::size_t atom = 0; atom < atoms; atom += hn::Lanes(d)) {
#pragma GCC unroll 9
      for (std::size_t k = 0; k < sums.size(); ++k) {
        sums[k] = hn::MulAdd(hn::PromoteTo(d, hn::Load(narrow, of(i) + k / 3 * atoms + atom)),
                             hn::PromoteTo(d, hn::Load(narrow, of(j) + k % 3 * atoms + atom)), sums[k]);
      }
    }
    Covariance c;
    for (std::size_t k = 0; k < c.size(); ++k) c[k] = hn::GetLane(hn::SumOfLanes(d, sums[k]));
    return c;
  }

  Covariance common_{};
  std::vector<Terms> terms_;
  std::vector<float, boost::noinit_adaptor<AlignedVector<float>::allocator_type>>
      values_;  // and last, the first itself
};
