// How far each atom and residue of the selection strays from its mean position, as from gmx rmsf.
#include <algorithm>
#include <numeric>

#include "analysis/statistics.hpp"
#include "analysis/trajectory/residues.hpp"
#include "analysis/trajectory/time_series.hpp"

namespace molrun::analysis {
namespace {

// For each atom, the sums of its offsets from the reference along x, y and z, and of all their squares.
// Summing offsets, not positions, keeps the digits that matter.
using OffsetSums = std::vector<std::array<double, 4>>;

class Rmsf final : public MeasureWith<OffsetSums> {
 public:
  explicit Rmsf(const MeasureContext& context)
      : atoms_(context.reader.selection()),
        residues_(context.reader.topology(), atoms_.indices),
        sums_(atoms_.indices.size()) {}

  MeasureResults finish(const FramesRead& frames) override {
    const Series by_atom = of_atoms(static_cast<double>(frames.count));
    const Series by_residue = of_residues(by_atom.y);
    const double mean =
        std::accumulate(by_atom.y.begin(), by_atom.y.end(), 0.0) / static_cast<double>(by_atom.y.size());
    MeasureResults results{
        .metrics = {{"rmsf_mean", mean}},
        .files = {{"rmsf.xvg", xvg_file({"RMS fluctuation", "Atom", "RMSF (nm)"}, by_atom)},
                  {"rmsf-residues.xvg", xvg_file({"RMS fluctuation", "Residue", "RMSF (nm)"}, by_residue)}}};

    const auto peak = static_cast<std::uint32_t>(index_of_highest(by_residue.y));
    results.section = {.title = "RMSF",
                       .table = {.rows = {{"mean of the atoms", format_nm(mean)},
                                          {"most mobile residue",
                                           residues_.label(peak) + ", " + format_nm(by_residue.y[peak])}}},
                       .plots = {{"rmsf", residues_.plot("RMSF (nm)", {Series{.y = by_residue.y}})}}};
    return results;
  }

 private:
  void add(const FramePositions& frame, OffsetSums& sums) const override {
    sums.resize(frame.fitted.size());
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const Vec3 offset = frame.fitted[i] - atoms_.reference[i];
      const std::array<double, 3> terms{offset.x, offset.y, offset.z};
      for (std::size_t axis = 0; axis < 3; ++axis) {
        sums[i][axis] += terms[axis];
        sums[i][3] += terms[axis] * terms[axis];
      }
    }
  }

  void merge(OffsetSums& sums) override {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      for (std::size_t k = 0; k < 4; ++k) sums_[i][k] += std::exchange(sums[i][k], 0);
    }
  }

  [[nodiscard]] Series of_atoms(double frames) const {
    Series series;
    for (const std::uint32_t atom : atoms_.indices) series.x.push_back(atom + 1);
    for (const auto& [x, y, z, squares] : sums_) {
      series.y.push_back(std::sqrt(std::max(0.0, squares - (x * x + y * y + z * z) / frames) / frames));
    }
    return series;
  }

  // The root of the mean square of each residue's atoms' values, weighted by mass, as from gmx rmsf -res.
  [[nodiscard]] Series of_residues(const std::vector<double>& rmsf) const {
    std::vector<double> squares(residues_.size());
    std::vector<double> masses(residues_.size());
    for (std::size_t i = 0; i < rmsf.size(); ++i) {
      const double weight = std::max(atoms_.masses[i], 1e-9F);  // there may be only virtual sites
      squares[residues_.of(atoms_.indices[i])] += weight * rmsf[i] * rmsf[i];
      masses[residues_.of(atoms_.indices[i])] += weight;
    }
    Series series;
    for (std::uint32_t i = 0; i < residues_.size(); ++i) {
      series.x.push_back(residues_.number(i));
      series.y.push_back(std::sqrt(squares[i] / masses[i]));
    }
    return series;
  }

  const WeightedAtoms& atoms_;
  Residues residues_;
  OffsetSums sums_;
};

}  // namespace

MeasureKind rmsf_measure() {
  return {.options = {{"rmsf", OptionType::flag, "Root-mean-square fluctuation of each atom and residue"}},
          .input = MeasureInput::fitted,
          .is_default = true,
          .create = create_measure<Rmsf>};
}

}  // namespace molrun::analysis
