// How far each atom and residue of the selection strays from its mean position, as from gmx rmsf.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "analysis/statistics.hpp"
#include "analysis/trajectory/system.hpp"
#include "analysis/trajectory/time_series.hpp"

namespace molrun::analysis {
namespace {

// For each atom, the sums of its offsets from the reference along x, y and z, and of all their squares.
// Summing offsets, not positions, keeps the digits that matter.
using OffsetSums = std::vector<std::array<double, 4>>;

class Rmsf final : public MeasureWith<OffsetSums> {
 public:
  explicit Rmsf(const MeasureContext& context)
      : topology_(context.reader.topology()),
        atoms_(context.reader.selection()),
        sums_(atoms_.indices.size()) {}

  MeasureResults finish(const FramesRead& frames) override {
    const Series by_atom = of_atoms(static_cast<double>(frames.count));
    auto [by_residue, names] = of_residues(by_atom.y);
    const double mean =
        std::accumulate(by_atom.y.begin(), by_atom.y.end(), 0.0) / static_cast<double>(by_atom.y.size());
    MeasureResults results{
        .metrics = {{"rmsf_mean", mean}},
        .files = {{"rmsf.xvg", xvg_file({"RMS fluctuation", "Atom", "RMSF (nm)"}, by_atom)},
                  {"rmsf-residues.xvg", xvg_file({"RMS fluctuation", "Residue", "RMSF (nm)"}, by_residue)}}};

    const bool has_rising_numbers = std::ranges::is_sorted(by_residue.x);
    if (!has_rising_numbers) std::iota(by_residue.x.begin(), by_residue.x.end(), 1);
    const std::size_t peak = index_of_highest(by_residue.y);
    results.section = {
        .title = "RMSF",
        .table = {.rows = {{"mean of the atoms", format_nm(mean)},
                           {"most mobile residue", names[peak] + ", " + format_nm(by_residue.y[peak])}}},
        .plots = {{"rmsf", LinePlot{has_rising_numbers ? "Residue" : "Residue, counted through all chains",
                                    "RMSF (nm)",
                                    {by_residue}}}}};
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

  // The residues' values and names. A value is the root of the mean square of the atoms' values, weighted by
  // mass, as from gmx rmsf -res.
  [[nodiscard]] std::pair<Series, Strings> of_residues(const std::vector<double>& rmsf) const {
    const std::vector<Atom> atoms = describe_atoms(topology_, atoms_.indices);
    Series series;
    Strings names;
    for (std::size_t first = 0, end = 0; first < atoms.size(); first = end) {
      double squares = 0;
      double mass = 0;
      for (; end < atoms.size() && atoms[end].residue_index == atoms[first].residue_index; ++end) {
        const double weight = std::max(atoms[end].mass, 1e-9F);  // there may be only virtual sites
        squares += weight * rmsf[end] * rmsf[end];
        mass += weight;
      }
      series.x.push_back(atoms[first].residue_number);
      series.y.push_back(std::sqrt(squares / mass));
      names.push_back(fmt::format("{} {}", atoms[first].residue, atoms[first].residue_number));
    }
    return {series, names};
  }

  const Topology& topology_;
  const WeightedAtoms& atoms_;
  OffsetSums sums_;
};

}  // namespace

MeasureKind rmsf_measure() {
  return {.options = {{"rmsf", OptionType::flag, "Fluctuation of each atom and residue"}},
          .input = MeasureInput::fitted,
          .is_default = true,
          .create = create_measure<Rmsf>};
}

}  // namespace molrun::analysis
