// The distances between the centres of mass of pairs of selections, as from gmx distance.
#include <fmt/core.h>

#include "analysis/superposition.hpp"
#include "analysis/trajectory/complexes.hpp"
#include "analysis/trajectory/system.hpp"
#include "analysis/trajectory/time_series.hpp"

namespace molrun::analysis {
namespace {

Strings pairs_in(const MeasureSettings& settings) {
  Strings pairs;
  for (std::size_t i = 0; settings.texts.contains(selection_key("distance", i)); i += 2) {
    pairs.push_back(printable(fmt::format("{} to {}", settings.texts.at(selection_key("distance", i)),
                                          settings.texts.at(selection_key("distance", i + 1)))));
  }
  return pairs;
}

class CentreDistances final : public MeasureWith<TimeSeries::Rows> {
 public:
  explicit CentreDistances(const MeasureContext& context)
      : pairs_(pairs_in(context.settings)),
        series_({"Distance", time_label, "Distance (nm)", pairs_}),
        masses_(context.reader.topology().positions.size()) {
    for (std::size_t i = 0; i < 2 * pairs_.size(); ++i) {
      const AtomList& atoms = ends_.emplace_back(context.settings.selected("distance", i)).possible;
      is_solvent_.push_back(solvent_among(context.reader.topology(), atoms));
      if (atoms.size() == 1) continue;
      const std::vector<float> masses = masses_of(context.reader.topology(), atoms);
      for (std::size_t k = 0; k < atoms.size(); ++k) masses_[atoms[k]] = masses[k];
    }
  }

  MeasureResults finish(const FramesRead& frames) override {
    MeasureResults results{.files = {{"distance.xvg", series_.xvg()}}, .section = {.title = "Distance"}};
    std::vector<Series> lines;
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      const SeriesSummary summary = series_.summarise(frames, {i});
      results.section.table.rows.push_back({"from", pairs_[i]});
      add_summary(results, i == 0 ? "distance" : fmt::format("distance_{}", i + 1), "", "nm", summary,
                  frames);
      lines.push_back({pairs_[i], summary.outline.x, summary.outline.y});
    }
    results.section.plots["distance"] = plot_over_time("Distance (nm)", lines, frames);
    return results;
  }

 private:
  // NaN if the frame has none of its atoms.
  [[nodiscard]] Vec3 centre_in(const FramePositions& frame, std::size_t end) const {
    const AtomList& atoms = ends_[end].in(frame);
    if (atoms.size() == 1) return frame.all[atoms[0]];
    std::vector<float> masses;
    for (const std::uint32_t atom : atoms) masses.push_back(masses_[atom]);
    if (!frame.dynamic.contains(ends_[end].key)) return centre_of(gathered(frame.all, atoms), masses);
    return centre_of(gathered_together(frame.all, atoms, is_solvent_[end], frame.box), masses);
  }

  void add(const FramePositions& frame, TimeSeries::Rows& batch) const override {
    std::vector<double> distances;
    for (std::size_t i = 0; i < ends_.size(); i += 2) {
      distances.push_back(norm(shortest_image(centre_in(frame, i + 1) - centre_in(frame, i), frame.box)));
      if (std::isnan(distances.back())) return;
    }
    batch.add(frame.time, distances);
  }

  void merge(TimeSeries::Rows& batch) override { series_.append(batch); }

  Strings pairs_;
  TimeSeries series_;
  std::vector<SelectedAtoms> ends_;
  std::vector<std::vector<char>> is_solvent_;  // for each end
  std::vector<float> masses_;                  // by index in the topology
};

}  // namespace

MeasureKind distance_measure() {
  return {.options = {{"distance", OptionType::selection_pairs,
                       "Distance between the centres of mass of two selections. Repeat it for more pairs"}},
          .input = MeasureInput::whole,
          .takes_dynamic = true,
          .instead_of_select = "give both ends to --distance itself",
          .create = create_measure<CentreDistances>};
}

}  // namespace molrun::analysis
