// A short film for the report: evenly spaced frames of the solute's heavy atoms, fitted on its polymers.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "analysis/formats/frame_writer.hpp"
#include "analysis/superposition.hpp"
#include "analysis/trajectory/complexes.hpp"
#include "analysis/trajectory/measure.hpp"
#include "analysis/trajectory/system.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

// These keep the page to a few megabytes.
constexpr std::size_t most_film_frames = 60;
constexpr std::size_t fewest_film_frames = 8;
constexpr std::size_t most_film_positions = 300'000;
constexpr std::size_t most_atoms_with_side_chains = 10'000;

// Frames by their numbers, counted from zero.
using FilmFrames = std::map<std::size_t, Film::Frame>;

// Of a large protein, only the backbone.
AtomList atoms_to_film(const Topology& topology, const AtomList& selected) {
  const AtomList solute = distinct(solute_among(topology, selected));
  const std::vector<Atom> atoms = describe_atoms(topology, solute);
  const auto is_heavy = [](const Atom& atom) { return atom.element != "H" && atom.mass != 0; };
  const bool is_large =
      static_cast<std::size_t>(std::ranges::count_if(atoms, is_heavy)) > most_atoms_with_side_chains;
  AtomList filmed;
  std::int64_t amino_acid = -1;  // the residue whose CA was the last to be seen
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    const Atom& atom = atoms[i];
    if (atom.name == "CA") amino_acid = atom.residue_index;
    const bool is_side_chain = atom.residue_index == amino_acid && !is_one_of(atom.name, {"CA", "C", "O"});
    if (is_heavy(atom) && !(is_large && is_side_chain)) filmed.push_back(solute[i]);
  }
  if (filmed.empty()) {
    fail(Fault::usage, "--film: there is nothing but solvent to show", "leave the option out");
  }
  return filmed;
}

// The number of frames is not known beforehand. So it keeps every frame whose number a stride divides, and
// doubles the stride whenever it has too many.
class FilmMaker final : public MeasureWith<FilmFrames> {
 public:
  explicit FilmMaker(const MeasureContext& context)
      : atoms_(atoms_to_film(context.reader.topology(), context.settings.atoms.at("film"))),
        described_(describe_with_chains(context.reader.topology(), atoms_)),
        polymers_(context.reader.weighted(distinct(polymers_among(context.reader.topology(), atoms_)))),
        most_frames_(std::clamp(most_film_positions / atoms_.size(), fewest_film_frames, most_film_frames)) {}

  MeasureResults finish(const FramesRead& frames) override {
    Film film;
    for (auto& [number, frame] : kept_) film.frames.push_back(std::move(frame));
    append_pdb_atoms(film.structure, film.frames.at(0).positions, described_);
    for (std::size_t i = 0; i < atoms_.size(); ++i) {
      if (!std::ranges::binary_search(polymers_.indices, atoms_[i])) film.ligand_atoms.push_back(i);
    }
    const std::string shown =
        fmt::format("{} of {}, fitted so that only the inner motion shows", film.frames.size(), frames.count);
    return {.section = {.title = "Film", .table = {.rows = {{"frames", shown}}}, .film = std::move(film)}};
  }

 private:
  void add(const FramePositions& frame, FilmFrames& batch) const override {
    if ((frame.number - 1) % stride_ != 0) return;
    Fit fit = fit_onto(polymers_.reference, gathered(frame.all, polymers_.indices), polymers_.masses);
    fit.to = {};
    Film::Frame& kept = batch[frame.number - 1] = {frame.time, gathered(frame.all, atoms_)};
    for (Vec3& position : kept.positions) position = fit.apply(position);
  }

  void merge(FilmFrames& batch) override {
    kept_.merge(batch);
    for (;; stride_ = 2 * stride_) {
      std::erase_if(kept_, [&](const auto& frame) { return frame.first % stride_ != 0; });
      if (kept_.size() <= most_frames_) return;
    }
  }

  AtomList atoms_;
  std::vector<Atom> described_;
  WeightedAtoms polymers_;
  std::size_t most_frames_;
  std::atomic<std::size_t> stride_ = 1;  // a thread that reads an earlier one only keeps a frame in vain
  FilmFrames kept_;
};

}  // namespace

MeasureKind film_measure() {
  return {.options = {{"film", OptionType::flag, "Put a short 3D film of the solute in the report",
                       usual_solute}},
          .input = MeasureInput::whole,
          .create = create_measure<FilmMaker>};
}

}  // namespace molrun::analysis
