// The RMSD of the selection from the reference after fitting, frame by frame, as from gmx rms.
#include "analysis/superposition.hpp"
#include "analysis/trajectory/time_series.hpp"

namespace molrun::analysis {
namespace {

class Rmsd final : public MeasureWith<TimeSeries<1>::Rows> {
 public:
  explicit Rmsd(const MeasureContext& context) : atoms_(context.reader.selection()) {}

  MeasureResults finish(const FramesRead& frames) override {
    return time_series_results("rmsd", {"RMSD", time_label, "RMSD (nm)"}, "nm", series_.rows(), frames);
  }

 private:
  void add(const FramePositions& frame, TimeSeries<1>::Rows& rows) const override {
    rows.push_back({frame.time, {rmsd_between(frame.fitted, atoms_.reference, atoms_.masses)}});
  }

  void merge(TimeSeries<1>::Rows& rows) override { series_.take(rows); }

  const WeightedAtoms& atoms_;
  TimeSeries<1> series_;
};

}  // namespace

MeasureKind rmsd_measure() {
  return {.options = {{"rmsd", OptionType::flag, "Deviation from the reference, frame by frame"}},
          .input = MeasureInput::fitted,
          .is_default = true,
          .create = create_measure<Rmsd>};
}

}  // namespace molrun::analysis
