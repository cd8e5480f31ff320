// The RMSD of each frame from every other, as from gmx rms -m, and the clusters in that matrix.
#include <boost/core/noinit_adaptor.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "analysis/kernels/packing.hpp"
#include "analysis/trajectory/clusters.hpp"
#include "analysis/trajectory/time_series.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

constexpr std::size_t most_clusters_in_pdb = 20;
constexpr std::size_t most_clusters_in_report = 10;

// Not cleared, so that its pages are first touched by the threads that fill them.
using UnclearedFloats = std::vector<float, boost::noinit_adaptor<std::allocator<float>>>;

// `walk` has reached its end.
void require_room_for_matrix(const FrameWalk& walk, const MeasureContext& context) {
  const auto frames_at = [&](std::size_t stride) { return (walk.in_range() + stride - 1) / stride; };
  const auto bytes_at = [&](std::size_t stride) {
    const std::uint64_t frames = frames_at(stride);
    return frames * (4 * frames + 384) +
           (24 * frames + 1024 * static_cast<std::uint64_t>(context.backend.threads())) *
               context.reader.selection().indices.size();
  };
  const std::uint64_t room = context.free_bytes / 10 * 9;
  if (bytes_at(walk.stride()) <= room) return;
  // The stride leaves a margin, so that it still fits when a little less is free.
  std::size_t stride = walk.stride();
  while (frames_at(stride) > 1 && bytes_at(stride) > room / 10 * 9) ++stride;
  fail(Fault::usage,
       fmt::format("the RMSD matrix of {} frames needs {} of memory, and only {} is available",
                   frames_at(walk.stride()), format_bytes(static_cast<std::int64_t>(bytes_at(walk.stride()))),
                   format_bytes(static_cast<std::int64_t>(room))),
       frames_at(stride) > 1
           ? fmt::format("use --stride {}, which leaves {} frames", stride, frames_at(stride))
           : "select fewer atoms, or use a machine with more memory");
}

class RmsdMatrix final : public MeasureWith<Ensemble> {
 public:
  // The quadratic work is sized, and refused if need be, from the frames' headers alone.
  explicit RmsdMatrix(const MeasureContext& context)
      : reader_(context.reader),
        backend_(context.backend),
        cutoff_(context.settings.number("cluster-cutoff", 0.1F)) {
    FrameWalk walk = reader_.walk_headers();
    while (const auto frame = walk.next()) {
      if (frames_.size() * frames_.size() < context.free_bytes) frames_.push_back(*frame);
    }
    require_room_for_matrix(walk, context);
    structures_.positions.reserve(frames_.size() * reader_.selection().indices.size());
  }

  MeasureResults finish(const FramesRead& /*frames*/) override {
    const std::size_t size = frames_.size();
    const auto matrix = std::make_shared<UnclearedFloats>(size * size);
    backend_.for_rmsds(static_cast<double>(size * size) / 2, static_cast<double>(structures_.atoms))
        .rmsd_matrix(structures_, *matrix);
    const std::vector<FrameCluster> clusters = find_clusters(*matrix, size, cutoff_);
    Table table = table_of(clusters);
    MeasureResults results{.metrics = {{"clusters", std::ssize(clusters)}},
                           .files = {{"rmsd-matrix.npy", npy_file(*matrix, size)},
                                     {"clusters.csv", table},
                                     {"clusters.xvg", xvg_file({"Clusters", time_label, "Cluster"},
                                                               cluster_of_each_frame(clusters))},
                                     {"clusters.pdb", pdb_file(read_centres(clusters))}},
                           .storage = matrix};
    table.rows.resize(std::min(table.rows.size(), most_clusters_in_report));
    results.section = {
        .title = fmt::format("{} within {:g} nm", count_of(std::ssize(clusters), "cluster"), cutoff_),
        .table = table,
        .plots = {{"rmsd-matrix", HeatMap{.x_label = "Frame",
                                          .y_label = "Frame",
                                          .value_label = "RMSD (nm)",
                                          .values = *matrix,
                                          .size = size,
                                          .extent = {0.5, static_cast<double>(size) + 0.5}}}}};
    return results;
  }

 private:
  void add(const FramePositions& frame, Ensemble& batch) const override {
    add_structure(batch, frame.selection, reader_.selection().masses);
  }

  void merge(Ensemble& batch) override { move_structures(batch, structures_); }

  [[nodiscard]] Table table_of(const std::vector<FrameCluster>& clusters) const {
    Table table{
        .header = {"cluster", "frames", "share", "central frame", "its time (ps)", "mean RMSD to it (nm)"}};
    for (const auto& [members, centre, spread] : clusters) {
      table.rows.push_back({std::to_string(table.rows.size() + 1), std::to_string(members.size()),
                            fmt::format("{:.1f}%", 100 * static_cast<double>(members.size()) /
                                                       static_cast<double>(frames_.size())),
                            std::to_string(centre + 1), format_ps(frames_[centre].header.time),
                            fmt::format("{:.4f}", spread)});
    }
    return table;
  }

  [[nodiscard]] Series cluster_of_each_frame(const std::vector<FrameCluster>& clusters) const {
    Series series{.y = std::vector<double>(frames_.size())};
    for (const Frame& frame : frames_) series.x.push_back(frame.header.time);
    for (std::size_t i = 0; i < clusters.size(); ++i) {
      for (const std::size_t member : clusters[i].members) series.y[member] = static_cast<double>(i + 1);
    }
    return series;
  }

  [[nodiscard]] Conformations read_centres(const std::vector<FrameCluster>& clusters) const {
    std::vector<Frame> centres(std::min(clusters.size(), most_clusters_in_pdb));
    for (std::size_t i = 0; i < centres.size(); ++i) centres[i] = frames_[clusters[i].centre];
    return reader_.read_molecules(centres);
  }

  const TrajectoryReader& reader_;
  Backend& backend_;
  float cutoff_;
  std::vector<Frame> frames_;  // one for each row of the matrix
  Ensemble structures_;
};

}  // namespace

MeasureKind rmsd_matrix_measure() {
  return {.options = {{"rmsd-matrix", OptionType::flag,
                       "RMSD between all pairs of frames, and clusters of similar frames"},
                      {"cluster-cutoff", OptionType::length,
                       "For clustering, frames within this RMSD are neighbours. The default is 0.1"}},
          .input = MeasureInput::selection,
          .create = create_measure<RmsdMatrix>};
}

}  // namespace molrun::analysis
