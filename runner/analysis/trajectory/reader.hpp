// The one reader behind all measures. It reads each frame once, makes molecules whole, fits the selection to
// the reference, and hands the positions to every measure, on several threads.
#pragma once

#include <functional>
#include <map>

#include "analysis/formats/data_files.hpp"
#include "analysis/trajectory/frame_walk.hpp"
#include "analysis/trajectory/unwrapping.hpp"

namespace molrun::analysis {

// The atoms of selections, by the names of their options.
using AtomsByOption = std::map<std::string, AtomList>;

// Gives the atoms that the dynamic selections have in a frame, from all its positions, with molecules whole.
using FrameSelector = std::function<AtomsByOption(std::span<const Vec3>, const Box&)>;

// The settings of a TrajectoryReader: which frames to read, and which atoms to make whole and to fit.
struct ReaderSettings {
  FrameChoice frames;
  Unwrapping unwrapping = Unwrapping::complexes;
  AtomList selection;             // the atoms of --select; empty if no measure uses them
  AtomList fit_atoms;             // the atoms used for fitting
  bool fits = false;              // whether each frame's selection is fitted to the reference
  AtomList whole_atoms;           // further atoms whose molecules are made whole
  AtomList stored_atoms;          // further atoms that are only read
  bool has_slow_measure = false;  // threads then take one frame at a time
  FrameSelector select_in_frame;  // if there are dynamic selections
};

// A set of atoms with their masses, and their positions in the topology's structure, made whole.
struct WeightedAtoms {
  AtomList indices;
  std::vector<float> masses;
  std::vector<Vec3> reference;
};

// The time, the box and the atom positions of one frame, as they are passed to a measure. The positions are
// valid only during that call.
struct FramePositions {
  std::size_t number = 0;  // from one, among those that are analysed
  std::int32_t step = 0;
  double time = 0;  // in ps
  Box box;
  std::span<const Vec3> all;        // by index in the topology, up to the last atom that is needed
  std::span<const Vec3> selection;  // of the atoms of --select, made whole
  std::span<const Vec3> fitted;     // the same, after the fit to the reference
  AtomsByOption dynamic;            // the atoms that the dynamic selections have in this frame
};

// The two callbacks through which one thread feeds a measure: `add` for each frame of a batch, and then
// `merge` to add the batch to the measure's totals.
struct FrameConsumer {
  std::function<void(const FramePositions&)> add;  // runs beside other threads
  std::function<void()> merge;                     // one thread at a time, in the order of the file
  bool takes_stored_positions = false;             // it gets each frame before molecules are made whole
};

// A summary of one pass over a trajectory: the number of frames read, their time span, and any warnings.
struct FramesRead {
  std::size_t count = 0;
  double first_time = 0;  // in ps
  double last_time = 0;
  bool is_in_order = true;  // time never goes back
  Strings warnings;
};

// Reads a trajectory's frames on several threads, makes molecules whole, fits them to the reference, and
// passes the positions to the measures. The topology and the files have to outlive it.
class TrajectoryReader {
 public:
  TrajectoryReader(const Topology& topology, const TrajectoryParts& parts, ReaderSettings settings);

  // Each thread calls `new_consumers` once. `progress`, if given, is told the share of the file that is done.
  // The batches of frames do not depend on the number of threads, and so neither does any sum.
  FramesRead read(int threads, const std::function<std::vector<FrameConsumer>()>& new_consumers,
                  const std::function<void(double)>& progress) const;

  // Goes through the chosen frames' headers alone, which is quick: for a measure that must know their number
  // or their boxes beforehand.
  [[nodiscard]] FrameWalk walk_headers() const;

  // Reads some frames again: the whole molecules that have an atom of the selection, fitted to the reference.
  [[nodiscard]] Conformations read_molecules(const std::vector<Frame>& frames) const;

  // With their positions in the reference. Their molecules have to be among those that are made whole.
  [[nodiscard]] WeightedAtoms weighted(const AtomList& atoms) const;

  [[nodiscard]] Box box_of(const Frame& frame) const;
  [[nodiscard]] const WeightedAtoms& selection() const { return selection_; }
  [[nodiscard]] bool has_dynamic_selections() const { return unwrapper_of_all_.has_value(); }
  [[nodiscard]] const TrajectoryParts& parts() const { return parts_; }
  [[nodiscard]] const Topology& topology() const { return topology_; }

 private:
  struct ThreadState;  // one thread's buffers, and its callbacks into the measures

  void make_whole(const Unwrapper& unwrapper, const Frame& frame, std::span<Vec3> positions) const;
  void process(const Frame& frame, std::size_t number, ThreadState& thread) const;

  const Topology& topology_;
  const TrajectoryParts& parts_;
  ReaderSettings settings_;
  AtomList whole_atoms_;
  std::vector<Link> contacts_;
  Unwrapper unwrapper_;
  std::size_t atoms_needed_;                   // how many atoms of a frame are read, counted from the first
  std::optional<Unwrapper> unwrapper_of_all_;  // for the dynamic selections
  std::vector<Vec3> reference_;
  WeightedAtoms selection_;
  WeightedAtoms fit_atoms_;
  bool is_reference_split_ = false;
  bool is_selection_in_a_row_ = false;  // so its positions need no copy
};

}  // namespace molrun::analysis
