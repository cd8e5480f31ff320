// The radius of gyration of the selection, and its radii about the axes, frame by frame, as from gmx gyrate.
#include "analysis/superposition.hpp"
#include "analysis/trajectory/time_series.hpp"

namespace molrun::analysis {
namespace {

class Gyration final : public MeasureWith<TimeSeries<4>::Rows> {
 public:
  explicit Gyration(const MeasureContext& context) : atoms_(context.reader.selection()) {}

  MeasureResults finish(const FramesRead& frames) override {
    const XvgHeader header{
        "Radius of gyration", time_label, "Rg (nm)", {"Rg", "Rg about x", "Rg about y", "Rg about z"}};
    return time_series_results("gyration", header, "nm", series_.rows(), frames);
  }

 private:
  void add(const FramePositions& frame, TimeSeries<4>::Rows& rows) const override {
    rows.push_back({frame.time, gyration_of(frame.selection, atoms_.masses)});
  }

  void merge(TimeSeries<4>::Rows& rows) override { series_.take(rows); }

  const WeightedAtoms& atoms_;
  TimeSeries<4> series_;
};

}  // namespace

MeasureKind gyration_measure() {
  return {.options = {{"gyration", OptionType::flag, "Radius of gyration, frame by frame"}},
          .input = MeasureInput::selection,
          .is_default = true,
          .create = create_measure<Gyration>};
}

}  // namespace molrun::analysis
