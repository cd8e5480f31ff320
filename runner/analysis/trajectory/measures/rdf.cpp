// The radial distribution function, binned and normalised as gmx rdf does it.
#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "analysis/kernels/pair_search.hpp"
#include "analysis/statistics.hpp"
#include "analysis/trajectory/measure.hpp"
#include "analysis/trajectory/system.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

double sphere(double radius) { return 4 * std::numbers::pi / 3 * std::pow(std::max(0.0, radius), 3); }

// The pairs of atoms at each distance, summed over some frames.
struct DistanceCounts {
  std::vector<std::uint64_t> counts;  // for each bin, and one more for the half bin at the end
  double centres = 0;                 // these three are sums over those frames
  double atoms = 0;
  double densities = 0;
};

class Rdf final : public MeasureWith<DistanceCounts> {
 public:
  explicit Rdf(const MeasureContext& context)
      : atoms_(context.settings.selected("rdf")),
        centres_(context.settings.selected(context.settings.atoms.contains("rdf-ref") ? "rdf-ref" : "rdf")),
        bin_(context.settings.number("bin", 0.002F)) {
    FrameWalk walk = context.reader.walk_headers();
    const Box first = context.reader.box_of(walk.next().value());
    float limit = longest_cutoff(first);
    double frames = 1;
    for (auto frame = walk.next(); frame; frame = walk.next(), ++frames) {
      limit = std::min(limit, longest_cutoff(context.reader.box_of(*frame)));
    }
    rmax_ = context.settings.number("rmax", std::min(0.99F * longest_cutoff(first), limit));
    bins_ = count_bins(limit);
    total_.counts.resize(bins_ + 1);
    // The cells that are searched fill about twice the sphere.
    const double share =
        std::min(1.0, 2 * sphere(rmax_) / volume(first)) / (atoms_.possible == centres_.possible ? 2 : 1);
    const auto pairs = static_cast<double>(centres_.possible.size() * atoms_.possible.size());
    kernels_ = &context.backend.for_distances(frames * pairs * share);
  }

  MeasureResults finish(const FramesRead& frames) override {
    const auto count = static_cast<double>(frames.count);
    if (total_.centres * total_.densities == 0) {
      fail(Fault::usage, "--rdf: a selection has no atom in any frame",
           "widen the selection; distances in it are in nm");
    }
    Series series;
    for (std::size_t i = 0; i < bins_; ++i) {
      const auto middle = static_cast<double>(i);
      const double shell = sphere((middle + 0.5) * bin_) - sphere((middle - 0.5) * bin_);
      series.x.push_back(middle * bin_);
      series.y.push_back(static_cast<double>(total_.counts[i]) /
                         (shell * total_.centres * total_.densities / count));
    }
    const std::size_t peak = index_of_highest(series.y);
    const Table table{
        .rows = {{"atoms", fmt::format("{:.6g} around {:.6g}, up to {:.3f} nm", total_.atoms / count,
                                       total_.centres / count, rmax_)},
                 {"highest", fmt::format("{:.3f}, at {:.3f} nm", series.y[peak], series.x[peak])}}};
    return {.metrics = {{"rdf_peak", series.y[peak]}, {"rdf_peak_at", series.x[peak]}},
            .files = {{"rdf.xvg", xvg_file({"Radial distribution", "r (nm)", "g(r)"}, series)}},
            .section = {"Radial distribution", table, {{"rdf", LinePlot{"r (nm)", "g(r)", {series}}}}}};
  }

 private:
  // `limit` is the longest cut-off that every frame's box allows.
  [[nodiscard]] std::size_t count_bins(float limit) const {
    if (limit <= 0) {
      fail(Fault::usage, "an RDF needs a box that is periodic in all directions, and these frames have none",
           "leave out --rdf");
    }
    if (rmax_ > limit) {
      fail(Fault::usage,
           fmt::format("--rmax {:g} is beyond half the box, where atoms would count twice", rmax_),
           fmt::format("give at most {:.3f} nm", std::floor(1000 * limit) / 1000));
    }
    const double half_bins = std::round(2.0 * rmax_ / bin_);
    if (half_bins < 4 || half_bins > 2e6) {
      fail(Fault::usage, fmt::format("--bin {:g} does not suit a range of {:g} nm", bin_, rmax_),
           "choose it so that there are from 2 to a million bins");
    }
    return (static_cast<std::size_t>(half_bins) + 1) / 2;
  }

  void add(const FramePositions& frame, DistanceCounts& batch) const override {
    const AtomList& atoms = atoms_.in(frame);
    const std::vector<Vec3> centres = gathered(frame.all, centres_.in(frame));
    const PairSearch search = atoms == centres_.in(frame)
                                  ? search_within(centres, rmax_, frame.box)
                                  : search_between(centres, gathered(frame.all, atoms), rmax_, frame.box);
    batch.counts.resize(bins_ + 1);
    kernels_->count_distances(search, bin_, batch.counts);
    batch.centres += static_cast<double>(centres.size());
    batch.atoms += static_cast<double>(atoms.size());
    batch.densities += static_cast<double>(atoms.size()) / volume(frame.box);
  }

  void merge(DistanceCounts& batch) override {
    for (std::size_t i = 0; i < batch.counts.size(); ++i) {
      total_.counts[i] += std::exchange(batch.counts[i], 0);
    }
    total_.centres += std::exchange(batch.centres, 0);
    total_.atoms += std::exchange(batch.atoms, 0);
    total_.densities += std::exchange(batch.densities, 0);
  }

  SelectedAtoms atoms_;
  SelectedAtoms centres_;
  float bin_;
  float rmax_ = 0;
  std::size_t bins_ = 0;
  Kernels* kernels_ = nullptr;
  DistanceCounts total_;
};

}  // namespace

MeasureKind rdf_measure() {
  return {.options = {{"rdf", OptionType::selection, "Radial distribution function of these atoms"},
                      {"rdf-ref", OptionType::selection,
                       "The reference atoms for --rdf. The default is the atoms of --rdf themselves"},
                      {"rmax", OptionType::length,
                       "The largest distance for --rdf. The default is nearly half the box"},
                      {"bin", OptionType::length, "The bin width for --rdf. The default is 0.002"}},
          .input = MeasureInput::stored,
          .is_slow = true,
          .takes_dynamic = true,
          .instead_of_select = "for the atoms around which to count, use --rdf-ref",
          .create = create_measure<Rdf>};
}

}  // namespace molrun::analysis
