// The principal components of the selection's motion, as from gmx covar and gmx anaeig -proj.
#include <fmt/core.h>

#include <numeric>

#include "analysis/eigenvectors.hpp"
#include "analysis/superposition.hpp"
#include "analysis/trajectory/time_series.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

constexpr std::size_t most_eigenvalues = 20;
constexpr std::size_t projected_components = 8;
constexpr std::size_t frames_at_once =
    250;  // with a power of two, the rows of a block would evict each other

struct PcaBatch {
  std::vector<double> times;
  std::vector<float> offsets;  // of each coordinate from the reference, frame after frame
};

// The fitted frames wait on the disk, since their mean and then the components have to be known first.
class PrincipalComponents final : public MeasureWith<PcaBatch> {
 public:
  explicit PrincipalComponents(const MeasureContext& context)
      : atoms_(context.reader.selection()),
        backend_(context.backend),
        coordinates_(3 * atoms_.indices.size()),
        sums_(coordinates_) {
    // As in gmx covar, the fit then leaves the least variance.
    if (context.settings.atoms.at("fit") == atoms_.indices) equal_weights_.assign(atoms_.indices.size(), 1);
    require_room(context);
  }

  MeasureResults finish(const FramesRead& frames) override {
    const std::size_t size = std::min(frames.count, coordinates_);
    std::vector<double> matrix(size * size);
    Kernels& kernels = backend_.for_products(static_cast<double>(frames.count * coordinates_) *
                                             static_cast<double>(size) / 2);
    size < coordinates_ ? add_products_of_frames(kernels, matrix)
                        : add_products_of_coordinates(kernels, matrix);
    std::vector<Eigenpair> components = largest_eigenpairs(matrix, size, most_eigenvalues);
    double variance = 0;
    for (std::size_t i = 0; i < size; ++i) {
      variance += matrix[i * size + i] / static_cast<double>(frames.count);
    }
    if (components.empty()) {
      return {.section = {.title = "Principal components",
                          .table = {.rows = {{"none", "the frames do not differ"}}}}};
    }
    Series eigenvalues;
    for (const Eigenpair& component : components) {
      eigenvalues.x.push_back(static_cast<double>(eigenvalues.x.size() + 1));
      eigenvalues.y.push_back(component.value / static_cast<double>(frames.count));
    }
    components.resize(std::min(components.size(), projected_components));
    return results_of(eigenvalues, variance, project(components), frames);
  }

 private:
  static void require_room(const MeasureContext& context) {
    const std::uint64_t coordinates = 3 * context.reader.selection().indices.size();
    const auto fits = [&](std::uint64_t frames) {
      const std::uint64_t size = std::min(frames, coordinates);
      return 8 * size * size + 4 * coordinates * (frames < coordinates ? frames : frames_at_once) <
             context.free_bytes / 10 * 9;
    };
    if (fits(coordinates - 1)) return;
    std::uint64_t frames = 0;
    for (FrameWalk walk = context.reader.walk_headers(); walk.next();) ++frames;
    if (fits(frames)) return;
    fail(Fault::usage,
         fmt::format("the principal components of {} atoms in {} frames need more memory than is available",
                     coordinates / 3, frames),
         "select fewer atoms, such as C-alpha, or fewer frames with --stride");
  }

  void add(const FramePositions& frame, PcaBatch& batch) const override {
    const bool fits_anew = !equal_weights_.empty();
    const Fit fit = fits_anew ? fit_onto(atoms_.reference, frame.selection, equal_weights_) : Fit{};
    batch.times.push_back(frame.time);
    batch.offsets.resize(batch.offsets.size() + coordinates_);
    float* offset = std::span(batch.offsets).last(coordinates_).data();
    for (std::size_t i = 0; i < frame.selection.size(); ++i, offset += 3) {
      const auto [x, y, z] =
          (fits_anew ? fit.apply(frame.selection[i]) : frame.fitted[i]) - atoms_.reference[i];
      std::tie(offset[0], offset[1], offset[2]) = std::tie(x, y, z);
    }
  }

  void merge(PcaBatch& batch) override {
    for (std::size_t start = 0; start < batch.offsets.size(); start += coordinates_) {
      for (std::size_t i = 0; i < coordinates_; ++i) sums_[i] += batch.offsets[start + i];
    }
    times_.append(batch.times);
    offsets_.append(batch.offsets);
    batch.times.clear();
    batch.offsets.clear();
  }

  // Visits each frame's coordinates less their means.
  template <typename Visit>
  void for_each_frame(const Visit& visit) const {
    std::vector<float> means(coordinates_);
    for (std::size_t i = 0; i < coordinates_; ++i) {
      means[i] = static_cast<float>(sums_[i] / static_cast<double>(times_.size()));
    }
    std::vector<float> centred(coordinates_);
    offsets_.for_each_row(coordinates_, [&](std::span<const float> offsets) {
      std::ranges::transform(offsets, means, centred.begin(), std::minus());
      visit(centred);
    });
  }

  void add_products_of_coordinates(Kernels& kernels, std::span<double> matrix) const {
    std::vector<float> block(coordinates_ * frames_at_once);
    std::size_t done = 0;
    for_each_frame([&](const std::vector<float>& frame) {
      for (std::size_t i = 0; i < coordinates_; ++i) {
        block[i * frames_at_once + done % frames_at_once] = frame[i];
      }
      if (++done % frames_at_once != 0 && done < times_.size()) return;
      kernels.add_dot_products(block, coordinates_, matrix);
      std::ranges::fill(block, 0.0F);
    });
  }

  // With fewer frames than coordinates, this smaller matrix has the same eigenvalues. Its eigenvectors are
  // the projections, scaled to a length of one.
  void add_products_of_frames(Kernels& kernels, std::span<double> matrix) const {
    std::vector<float> all;
    all.reserve(offsets_.size());
    for_each_frame(
        [&](const std::vector<float>& frame) { all.insert(all.end(), frame.begin(), frame.end()); });
    kernels.add_dot_products(all, times_.size(), matrix);
  }

  // A component's sign is arbitrary. Here the first frame lies on its negative side.
  [[nodiscard]] TimeSeries project(const std::vector<Eigenpair>& components) const {
    XvgHeader header{"Projections on the principal components", time_label, "Projection (nm)"};
    for (std::size_t k = 1; k <= components.size(); ++k) {
      header.legends.push_back(fmt::format("component {}", k));
    }
    TimeSeries series(header);
    TimeSeries::Rows rows;
    std::vector<double> values(components.size());
    std::vector<double> signs;
    DiskList<double>::Reader times(times_);
    std::size_t number = 0;
    for_each_frame([&](const std::vector<float>& frame) {
      for (std::size_t k = 0; k < components.size(); ++k) {
        const auto& [value, vector] = components[k];
        values[k] = times_.size() < coordinates_
                        ? std::sqrt(value) * vector[number]
                        : std::transform_reduce(vector.begin(), vector.end(), frame.begin(), 0.0);
        if (number == 0) signs.push_back(values[k] > 0 ? -1 : 1);
        values[k] *= signs[k];
      }
      ++number;
      rows.add(times.next(), values);
      series.append(rows);
    });
    return series;
  }

  static MeasureResults results_of(const Series& eigenvalues, double variance, const TimeSeries& projections,
                                   const FramesRead& frames) {
    MeasureResults results{
        .metrics = {{"pca_variance", variance}, {"pca_first_share", eigenvalues.y[0] / variance}},
        .files = {{"pca-eigenvalues.xvg",
                   xvg_file({"Eigenvalues of the covariance", "Component", "Eigenvalue (nm^2)"},
                            eigenvalues)},
                  {"pca-projections.xvg", projections.xvg()}},
        .section = {.title = "Principal components",
                    .table = {.rows = {{"all variance", fmt::format("{:.5g} nm²", variance)}}}}};
    std::vector<Series> lines;
    for (std::size_t k = 0; k < std::min<std::size_t>(eigenvalues.y.size(), 3); ++k) {
      Series& line = lines.emplace_back(projections.summarise(frames, {k}).outline);
      line.label = fmt::format("component {}", k + 1);
      results.section.table.rows.push_back(
          {line.label,
           fmt::format("{:.5g} nm², which is {:.1f}%", eigenvalues.y[k], 100 * eigenvalues.y[k] / variance)});
    }
    results.section.plots = {{"pca-eigenvalues", LinePlot{"Component", "Eigenvalue (nm^2)", {eigenvalues}}},
                             {"pca-projections", plot_over_time("Projection (nm)", lines, frames)}};
    return results;
  }

  const WeightedAtoms& atoms_;
  Backend& backend_;
  std::size_t coordinates_;
  std::vector<float> equal_weights_;  // for a fit on the selection itself
  std::vector<double> sums_;
  DiskList<double> times_;
  DiskList<float> offsets_;
};

}  // namespace

MeasureKind pca_measure() {
  return {
      .options = {{"pca", OptionType::flag, "Principal component analysis of the selected atoms' motion"}},
      .input = MeasureInput::fitted,
      .create = create_measure<PrincipalComponents>};
}

}  // namespace molrun::analysis
