// The surface that water can reach, by the dots of Shrake and Rupley, as from gmx sasa.
#include <fmt/core.h>

#include <bit>
#include <numbers>

#include "analysis/kernels/pair_search.hpp"
#include "analysis/trajectory/elements.hpp"
#include "analysis/trajectory/residues.hpp"
#include "analysis/trajectory/system.hpp"
#include "analysis/trajectory/time_series.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

// For each residue, the sums of its area and of the area's square over some frames.
using AreaSums = std::vector<std::array<double, 2>>;

struct SurfaceBatch {
  TimeSeries::Rows totals;
  AreaSums sums;
};

// By index in the topology, and with the probe's. A virtual site has none of its own.
std::vector<float> radii_with_probe(const Topology& topology, const AtomList& atoms, float probe) {
  std::vector<float> radii(topology.positions.size());
  const std::vector<Atom> described = describe_atoms(topology, atoms);
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    const Atom& atom = described[i];
    if (atom.element.empty() && atom.mass != 0 && !atom.name.starts_with('M')) {
      fail(Fault::usage,
           fmt::format("--sasa: {} is of no known element, and so has no radius",
                       name_atom(topology, atoms[i])),
           "leave it out of the selection; for coarse-grained beads, use gmx sasa with their own "
           "vdwradii.dat");
    }
    radii[atoms[i]] = probe + (atom.element.empty() ? 0 : van_der_waals_radius(atom.element));
  }
  return radii;
}

class AccessibleSurface final : public MeasureWith<SurfaceBatch> {
 public:
  explicit AccessibleSurface(const MeasureContext& context)
      : atoms_(context.settings.selected("sasa")),
        residues_(context.reader.topology(), atoms_.possible),
        radii_(radii_with_probe(context.reader.topology(), atoms_.possible,
                                context.settings.number("probe", 0.14F))),
        cutoff_(2 * std::ranges::max(radii_)),
        kernels_(context.kernels_for_neighbours(atoms_.possible.size(), cutoff_)),
        sums_(residues_.size()) {
    if (cutoff_ > 2.6F) fail(Fault::usage, "--probe is over 1 nm", "give it in nm; water's is 0.14");
  }

  MeasureResults finish(const FramesRead& frames) override {
    MeasureResults results = totals_.results("sasa", "nm²", frames);
    std::vector<std::array<double, 3>> rows;
    Series means;
    for (std::uint32_t i = 0; i < sums_.size(); ++i) {
      const auto count = static_cast<double>(frames.count);
      const double mean = sums_[i][0] / count;
      const double variance = (sums_[i][1] - count * mean * mean) / std::max(count - 1, 1.0);
      rows.push_back({static_cast<double>(residues_.number(i)), mean, std::sqrt(std::max(0.0, variance))});
      means.y.push_back(mean);
    }
    results.files["sasa-residues.xvg"] = xvg_file(
        {"Accessible surface of each residue", "Residue", "Area (nm^2)", {"mean", "standard deviation"}},
        [rows](const RowVisitor& visit) {
          for (const auto& row : rows) visit(row[0], std::span(row).subspan(1));
        });
    results.section.plots["sasa-residues"] = residues_.plot("Mean area (nm^2)", {means});
    return results;
  }

 private:
  void add(const FramePositions& frame, SurfaceBatch& batch) const override {
    const AtomList atoms = distinct(atoms_.in(frame));
    const std::vector<Vec3> positions = gathered(frame.all, atoms);
    const PairSearch search = search_between(positions, positions, cutoff_, frame.box);
    std::vector<float> radii(search.points.size());
    std::ranges::transform(search.atoms, radii.begin(), [&](std::uint32_t i) { return radii_[atoms[i]]; });
    std::vector<std::uint32_t> buried(atoms.size());
    kernels_.bury_dots(search, radii, buried);

    std::vector<double> areas(residues_.size());
    for (std::size_t point = 0; point < buried.size(); ++point) {
      const double sphere = 4 * std::numbers::pi * radii[point] * radii[point];
      areas[residues_.of(atoms[search.atoms[point]])] +=
          sphere * std::popcount(~buried[point]) / dots_on_a_sphere;
    }
    batch.sums.resize(areas.size());
    double total = 0;
    for (std::size_t i = 0; i < areas.size(); ++i) {
      total += areas[i];
      batch.sums[i][0] += areas[i];
      batch.sums[i][1] += areas[i] * areas[i];
    }
    batch.totals.add(frame.time, total);
  }

  void merge(SurfaceBatch& batch) override {
    totals_.append(batch.totals);
    for (std::size_t i = 0; i < batch.sums.size(); ++i) {
      for (std::size_t k = 0; k < 2; ++k) sums_[i][k] += std::exchange(batch.sums[i][k], 0);
    }
  }

  SelectedAtoms atoms_;
  Residues residues_;
  std::vector<float> radii_;
  float cutoff_;
  Kernels& kernels_;
  TimeSeries totals_{{"Accessible surface", time_label, "Area (nm^2)"}};
  AreaSums sums_;
};

}  // namespace

MeasureKind sasa_measure() {
  return {.options = {{"sasa", OptionType::selection, "Solvent-accessible surface area of these atoms"},
                      {"probe", OptionType::length,
                       "The radius of the solvent probe for --sasa. The default is 0.14"}},
          .input = MeasureInput::stored,
          .is_slow = true,
          .takes_dynamic = true,
          .instead_of_select = "give the atoms to --sasa itself",
          .create = create_measure<AccessibleSurface>};
}

}  // namespace molrun::analysis
