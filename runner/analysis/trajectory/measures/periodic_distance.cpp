// The shortest distance from the selection to its own periodic images, as from gmx mindist -pi.
#include <fmt/core.h>

#include "analysis/trajectory/box_tree.hpp"
#include "analysis/trajectory/system.hpp"
#include "analysis/trajectory/time_series.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

constexpr double usual_cutoff = 1.0;  // of the forces, in nm

class PeriodicDistance final : public MeasureWith<TimeSeries::Rows> {
 public:
  explicit PeriodicDistance(const MeasureContext& context)
      : atoms_(context.settings.atoms.at("periodic-distance")) {}

  MeasureResults finish(const FramesRead& frames) override {
    MeasureResults results = series_.results("periodic-distance", "nm", frames);
    const double least = series_.summarise(frames).least;
    results.metrics["periodic_distance_min"] = least;
    if (least < usual_cutoff) {
      results.warnings.push_back(
          fmt::format("the selection comes within {:.2f} nm of its periodic image, which is inside the usual "
                      "cut-offs; a solute needs a larger box",
                      least));
    }
    return results;
  }

 private:
  void add(const FramePositions& frame, TimeSeries::Rows& batch) const override {
    std::vector<Vec3> shifts = neighbouring_images(frame.box, 1);
    // Of two opposite shifts, one is enough.
    std::erase_if(shifts,
                  [](Vec3 shift) { return std::tie(shift.z, shift.y, shift.x) <= std::tuple(0, 0, 0); });
    if (shifts.empty()) {
      fail(Fault::usage, "--periodic-distance needs a periodic box, and these frames have none",
           "leave it out");
    }
    const BoxTree tree(gathered(frame.all, atoms_));
    const auto& [a, b, c] = frame.box;
    batch.add(frame.time, std::array<double, 5>{tree.distance_to(tree, shifts), tree.diameter(), norm(a),
                                                norm(b), norm(c)});
  }

  void merge(TimeSeries::Rows& batch) override { series_.append(batch); }

  const AtomList& atoms_;
  TimeSeries series_{{"Distance to the periodic image",
                      time_label,
                      "Distance (nm)",
                      {"to the image", "longest within", "box a", "box b", "box c"}}};
};

}  // namespace

MeasureKind periodic_distance_measure() {
  return {.options = {{"periodic-distance", OptionType::flag,
                       "The shortest distance from the protein to its own periodic image", "Protein"}},
          .input = MeasureInput::whole,
          .create = create_measure<PeriodicDistance>};
}

}  // namespace molrun::analysis
