// Writing the selection whole, joined, centred and fitted, as several calls of gmx trjconv would.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "analysis/formats/dcd.hpp"
#include "analysis/formats/frame_writer.hpp"
#include "analysis/superposition.hpp"
#include "analysis/trajectory/complexes.hpp"
#include "analysis/trajectory/system.hpp"
#include "analysis/trajectory/time_series.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

struct WrittenBatch {
  std::string bytes;
  std::vector<Vec3> first_frame;  // of the whole trajectory, if that is in this batch
};

fs::path target_in(const MeasureSettings& settings) {
  fs::path target = text_in(settings.values, "write");
  if (!is_one_of(lower_case(target.extension().string()), {".xtc", ".trr", ".dcd", ".pdb", ".gro"}) ||
      fs::is_directory(target)) {
    fail(Fault::usage, "--write: molrun cannot write '" + target.string() + "'",
         "give the name of a file that ends in .xtc, .trr, .dcd, .pdb or .gro");
  }
  return target;
}

// The atoms of --fit, or else the selection's polymers, or its other solute. Solvent alone has none.
AtomList centred_atoms_in(const MeasureContext& context) {
  const AtomsByOption& atoms = context.settings.atoms;
  return context.settings.values.contains("fit")
             ? atoms.at("fit")
             : polymers_among(context.reader.topology(), atoms.at("write"));
}

class TrajectoryWriter final : public MeasureWith<WrittenBatch> {
 public:
  explicit TrajectoryWriter(const MeasureContext& context)
      : target_(target_in(context.settings)),
        format_(lower_case(target_.extension().string())),
        indices_(context.settings.atoms.at("write")),
        atoms_(describe_with_chains(context.reader.topology(), indices_)),
        centred_(context.reader.weighted(centred_atoms_in(context))),
        rotates_(!context.settings.values.contains("no-fit") && centred_.indices.size() >= 3),
        reference_box_(context.reader.topology().box),
        draft_(absolute_path(target_).parent_path()),
        file_(draft_.path() / "frames", O_WRONLY | O_CREAT) {
    if (!centred_.indices.empty()) find_solvent_anchors(context.reader.topology());
    if (format_ == ".dcd") size_ = dcd_header({}, 0).size();
  }

  MeasureResults finish(const FramesRead& frames) override {
    if (format_ == ".dcd") write_at(0, dcd_header(layout_of(frames), frames.count));
    flush_to_disk(draft_.path() / "frames");
    fs::rename(draft_.path() / "frames", target_);
    std::string structure;
    append_pdb_frame(structure, {.time = frames.first_time, .positions = first_frame_}, atoms_);
    const char* treatment = rotates_                   ? "centred and fitted"
                            : centred_.indices.empty() ? "in place"
                                                       : "centred";
    return {
        .files = {{"written.pdb", TextSource([structure](const TextVisitor& write) { write(structure); })}},
        .section = {
            .title = "Written",
            .table = {.rows = {{printable(target_.string()),
                                fmt::format("{}, {}; {}", count_of(std::ssize(atoms_), "atom"), treatment,
                                            format_bytes(static_cast<std::int64_t>(size_)))}}}}};
  }

 private:
  // A solvent molecule moves as its first written atom does.
  void find_solvent_anchors(const Topology& topology) {
    const AtomList solute = distinct(solute_among(topology, indices_));
    const AtomList molecules = molecules_around(topology, indices_);
    std::map<std::uint32_t, std::uint32_t> anchors;
    for (std::size_t i = 0; i < indices_.size(); ++i) {
      if (std::ranges::binary_search(solute, indices_[i])) continue;
      solvent_.emplace_back(i, anchors.try_emplace(molecules[indices_[i]], indices_[i]).first->second);
    }
  }

  [[nodiscard]] std::vector<Vec3> placed(const FramePositions& frame) const {
    std::vector<Vec3> positions = gathered(frame.all, indices_);
    if (centred_.indices.empty()) return positions;
    Fit fit = fit_onto(centred_.reference, gathered(frame.all, centred_.indices), centred_.masses);
    if (!rotates_) fit.rotation = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    // A fitted solute stands still, though the box breathes.
    const Box& box = rotates_ && volume(reference_box_) > 0 ? reference_box_ : frame.box;
    if (volume(box) > 0) fit.to = middle_of(box);
    Vec3 shift;
    std::uint32_t last = UINT32_MAX;
    for (const auto& [place, anchor] : solvent_) {
      const Vec3 offset = frame.all[anchor] - fit.from;
      if (std::exchange(last, anchor) != anchor) shift = shortest_image(offset, frame.box) - offset;
      positions[place] = positions[place] + shift;
    }
    for (Vec3& position : positions) position = fit.apply(position);
    return positions;
  }

  void add(const FramePositions& frame, WrittenBatch& batch) const override {
    const std::vector<Vec3> positions = placed(frame);
    const OutputFrame output{frame.number, frame.step, frame.time, frame.box, positions};
    if (format_ == ".xtc") append_xtc_frame(batch.bytes, output);
    if (format_ == ".trr") append_trr_frame(batch.bytes, output);
    if (format_ == ".dcd") append_dcd_frame(batch.bytes, frame.box, positions);
    if (format_ == ".pdb") append_pdb_frame(batch.bytes, output, atoms_);
    if (format_ == ".gro") append_gro_frame(batch.bytes, output, atoms_);
    if (frame.number == 1) batch.first_frame = positions;
  }

  void merge(WrittenBatch& batch) override {
    if (!batch.first_frame.empty()) first_frame_ = std::exchange(batch.first_frame, {});
    write_at(size_, batch.bytes);
    size_ += batch.bytes.size();
    batch.bytes.clear();
  }

  // A DCD file has only its first time and an interval, in steps. A hundred to a frame place the first time
  // well.
  [[nodiscard]] DcdLayout layout_of(const FramesRead& frames) const {
    const double span = frames.is_in_order ? frames.last_time - frames.first_time : 0;
    const double timestep = span > 0 ? span / static_cast<double>(frames.count - 1) / 100 : 0.01;
    const double first_step = frames.first_time / timestep;
    return {.atoms = atoms_.size(),
            .first_step = std::abs(first_step) < 2e9 ? std::llround(first_step) : 0,
            .steps_a_frame = 100,
            .timestep = timestep};
  }

  void write_at(std::uint64_t offset, std::string_view bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t written =
          ::pwrite(file_.descriptor(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
      if (written < 0) fail_on_file("write", target_, errno);
      done += static_cast<std::size_t>(written);
    }
  }

  fs::path target_;
  std::string format_;
  const AtomList& indices_;
  std::vector<Atom> atoms_;
  WeightedAtoms centred_;
  bool rotates_;
  Box reference_box_;
  std::vector<std::pair<std::size_t, std::uint32_t>>
      solvent_;  // places among the written atoms, and their anchors
  WorkFolder draft_;
  File file_;
  std::uint64_t size_ = 0;
  std::vector<Vec3> first_frame_;
};

}  // namespace

MeasureKind write_measure() {
  return {
      .options = {{"write", OptionType::file,
                   "Write the solute's trajectory, whole, centred and fitted, as xtc, trr, dcd, pdb or gro",
                   usual_solute},
                  {"no-fit", OptionType::flag,
                   "With --write, centre the solute without rotating it, so that the box stays valid"}},
      .input = MeasureInput::whole,
      .fits_by_itself = true,
      .create = create_measure<TrajectoryWriter>};
}

}  // namespace molrun::analysis
