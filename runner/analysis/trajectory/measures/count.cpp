// How many atoms a selection has in each frame, as from gmx select -os.
#include "analysis/trajectory/time_series.hpp"

namespace molrun::analysis {
namespace {

class AtomCount final : public TimeSeriesMeasure<1> {
 public:
  explicit AtomCount(const MeasureContext& context)
      : TimeSeriesMeasure("count", {"Selected atoms", time_label, "Atoms"}, ""),
        atoms_(context.settings.selected("count")) {}

 private:
  [[nodiscard]] std::array<double, 1> values_of(const FramePositions& frame) const override {
    return {static_cast<double>(atoms_.in(frame).size())};
  }

  SelectedAtoms atoms_;
};

}  // namespace

MeasureKind count_measure() {
  return {.options =
              {{"count", OptionType::selection,
                "The number of atoms in each frame of a selection that changes, such as one with 'within'"}},
          .input = MeasureInput::stored,
          .takes_dynamic = true,
          .instead_of_select = "give the atoms to --count itself",
          .create = create_measure<AtomCount>};
}

}  // namespace molrun::analysis
