// The radius of gyration of the selection, and its radii about the axes, frame by frame, as from gmx gyrate.
#include "analysis/superposition.hpp"
#include "analysis/trajectory/complexes.hpp"
#include "analysis/trajectory/time_series.hpp"

namespace molrun::analysis {
namespace {

class Gyration final : public TimeSeriesMeasure<4> {
 public:
  explicit Gyration(const MeasureContext& context)
      : TimeSeriesMeasure(
            "gyration",
            {"Radius of gyration", time_label, "Rg (nm)", {"Rg", "Rg about x", "Rg about y", "Rg about z"}},
            "nm"),
        atoms_(context.reader.selection()),
        masses_(context.reader.topology().positions.size()) {
    if (context.reader.has_dynamic_selections()) {
      is_solvent_ = solvent_among(context.reader.topology(), atoms_.indices);
    }
    for (std::size_t i = 0; i < atoms_.indices.size(); ++i) masses_[atoms_.indices[i]] = atoms_.masses[i];
  }

 private:
  [[nodiscard]] std::array<double, 4> values_of(const FramePositions& frame) const override {
    const auto dynamic = frame.dynamic.find("select");
    if (dynamic == frame.dynamic.end()) return gyration_of(frame.selection, atoms_.masses);
    std::vector<float> masses;
    for (const std::uint32_t atom : dynamic->second) masses.push_back(masses_[atom]);
    return gyration_of(gathered_together(frame.all, dynamic->second, is_solvent_, frame.box), masses);
  }

  const WeightedAtoms& atoms_;
  std::vector<float> masses_;  // these two are by index in the topology
  std::vector<char> is_solvent_;
};

}  // namespace

MeasureKind gyration_measure() {
  return {.options = {{"gyration", OptionType::flag, "Radius of gyration, frame by frame"}},
          .input = MeasureInput::selection,
          .is_default = true,
          .takes_dynamic = true,
          .create = create_measure<Gyration>};
}

}  // namespace molrun::analysis
