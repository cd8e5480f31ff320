// The RMSD of the selection from the reference after fitting, frame by frame, as from gmx rms.
#include "analysis/superposition.hpp"
#include "analysis/trajectory/time_series.hpp"

namespace molrun::analysis {
namespace {

class Rmsd final : public TimeSeriesMeasure<1> {
 public:
  explicit Rmsd(const MeasureContext& context)
      : TimeSeriesMeasure("rmsd", {"RMSD", time_label, "RMSD (nm)"}, "nm"),
        atoms_(context.reader.selection()) {}

 private:
  [[nodiscard]] std::array<double, 1> values_of(const FramePositions& frame) const override {
    return {rmsd_between(frame.fitted, atoms_.reference, atoms_.masses)};
  }

  const WeightedAtoms& atoms_;
};

}  // namespace

MeasureKind rmsd_measure() {
  return {.options = {{"rmsd", OptionType::flag,
                       "Root-mean-square deviation from the reference structure, frame by frame"}},
          .input = MeasureInput::fitted,
          .is_default = true,
          .create = create_measure<Rmsd>};
}

}  // namespace molrun::analysis
