// The radius of gyration of the selection, and its radii about the axes, frame by frame, as from gmx gyrate.
#include "analysis/superposition.hpp"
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
        atoms_(context.reader.selection()) {}

 private:
  [[nodiscard]] std::array<double, 4> values_of(const FramePositions& frame) const override {
    return gyration_of(frame.selection, atoms_.masses);
  }

  const WeightedAtoms& atoms_;
};

}  // namespace

MeasureKind gyration_measure() {
  return {.options = {{"gyration", OptionType::flag, "Radius of gyration, frame by frame"}},
          .input = MeasureInput::selection,
          .is_default = true,
          .create = create_measure<Gyration>};
}

}  // namespace molrun::analysis
