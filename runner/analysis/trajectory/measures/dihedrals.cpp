// The backbone's angles phi and psi of each residue in each frame, as from gmx rama.
#include <fmt/core.h>

#include <complex>
#include <numbers>

#include "analysis/trajectory/backbone.hpp"
#include "analysis/trajectory/time_series.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

constexpr double radians_in_a_degree = std::numbers::pi / 180;

// The five atoms that define a residue's two angles, from the C before it to the N after it.
using AngleAtoms = std::array<std::uint32_t, 5>;

struct DihedralBatch {
  TimeSeries::Rows angles;
  std::vector<std::complex<double>> directions;  // for each angle, the sum of its unit vectors
};

// Of the residues that have a neighbour on both sides.
std::vector<AngleAtoms> angle_atoms_in(const MeasureContext& context) {
  const std::vector<BackboneAtoms> backbone =
      backbone_of(context.reader.topology(), context.settings.atoms.at("dihedrals"), "dihedrals").atoms;
  std::vector<AngleAtoms> all;
  for (std::size_t i = 1; i + 1 < backbone.size(); ++i) {
    const BackboneAtoms& own = backbone[i];
    if (own.follows_previous && backbone[i + 1].follows_previous && own.ca) {
      all.push_back({*backbone[i - 1].c, *own.n, *own.ca, *own.c, *backbone[i + 1].n});
    }
  }
  if (all.empty()) {
    fail(Fault::usage, "--dihedrals: no selected residue has a selected neighbour on both sides",
         "select one more residue at each end");
  }
  return all;
}

AtomList alpha_carbons_of(const std::vector<AngleAtoms>& all) {
  AtomList atoms;
  for (const AngleAtoms& five : all) atoms.push_back(five[2]);
  return atoms;
}

class BackboneDihedrals final : public MeasureWith<DihedralBatch> {
 public:
  explicit BackboneDihedrals(const MeasureContext& context)
      : atoms_(angle_atoms_in(context)),
        residues_(context.reader.topology(), alpha_carbons_of(atoms_)),
        angles_({.legends = Strings(2 * atoms_.size())}),
        directions_(2 * atoms_.size()) {}

  MeasureResults finish(const FramesRead& frames) override {
    Table means{.header = Residues::header()};
    append(means.header, {"mean phi", "its order parameter", "mean psi", "its order parameter"});
    std::vector<Series> lines{{"phi"}, {"psi"}};
    std::pair<double, std::string> loosest{2, ""};
    for (std::uint32_t i = 0; i < atoms_.size(); ++i) {
      Strings& row = means.rows.emplace_back(residues_.cells(i));
      for (std::size_t k = 0; k < 2; ++k) {
        const std::complex<double> mean =
            directions_[2 * std::size_t{i} + k] / static_cast<double>(frames.count);
        lines[k].y.push_back(std::arg(mean) / radians_in_a_degree);
        append(row, {fmt::format("{:.1f}", lines[k].y.back()), fmt::format("{:.3f}", std::abs(mean))});
        loosest =
            std::min(loosest, {std::abs(mean), fmt::format("{} of {}", lines[k].label, residues_.label(i))});
      }
    }
    return {
        .files = {{"dihedrals.csv", each_frame()}, {"dihedrals-residues.csv", means}},
        .section = {.title = "Backbone dihedrals",
                    .table = {.rows = {{"residues", std::to_string(atoms_.size())},
                                       {"most variable", fmt::format("{}, with an order parameter of {:.2f}",
                                                                     loosest.second, loosest.first)}}},
                    .plots = {{"dihedrals", residues_.plot("Mean angle (degrees)", lines)}}}};
  }

 private:
  void add(const FramePositions& frame, DihedralBatch& batch) const override {
    std::vector<double> angles;
    for (const AngleAtoms& atoms : atoms_) {
      const auto bond = [&](std::size_t i) {
        return nearest_image(frame.all[atoms[i + 1]] - frame.all[atoms[i]], frame.box);
      };
      angles.insert(angles.end(),
                    {dihedral_angle(bond(0), bond(1), bond(2)), dihedral_angle(bond(1), bond(2), bond(3))});
    }
    batch.angles.add(frame.time, angles);
    batch.directions.resize(angles.size());
    for (std::size_t i = 0; i < angles.size(); ++i) {
      batch.directions[i] += std::polar(1.0, angles[i] * radians_in_a_degree);
    }
  }

  void merge(DihedralBatch& batch) override {
    angles_.append(batch.angles);
    for (std::size_t i = 0; i < directions_.size(); ++i) {
      directions_[i] += std::exchange(batch.directions[i], {});
    }
  }

  [[nodiscard]] LongTable each_frame() const {
    const auto row_with = [](std::string time, Strings residue, const Strings& angles) {
      residue.insert(residue.begin(), std::move(time));
      append(residue, angles);
      return residue;
    };
    std::vector<Strings> rows;
    for (std::uint32_t i = 0; i < atoms_.size(); ++i) {
      rows.push_back(row_with("", residues_.cells(i), {"", ""}));
    }
    return {row_with("time (ps)", Residues::header(), {"phi", "psi"}),
            [rows, source = angles_.rows()](const std::function<void(const Strings&)>& visit) mutable {
              source([&](double time, std::span<const double> angles) {
                const std::string now = format_ps(time);
                for (std::size_t i = 0; i < rows.size(); ++i) {
                  rows[i].front() = now;
                  rows[i].end()[-2] = fmt::format("{:.2f}", angles[2 * i]);
                  rows[i].back() = fmt::format("{:.2f}", angles[2 * i + 1]);
                  visit(rows[i]);
                }
              });
            }};
  }

  std::vector<AngleAtoms> atoms_;
  Residues residues_;
  TimeSeries angles_;
  std::vector<std::complex<double>> directions_;
};

}  // namespace

MeasureKind dihedrals_measure() {
  return {
      .options = {{"dihedrals", OptionType::flag, "The protein's backbone angles phi and psi", "Protein"}},
      .input = MeasureInput::stored_residues,
      .create = create_measure<BackboneDihedrals>};
}

}  // namespace molrun::analysis
