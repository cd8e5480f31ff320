#include "analysis/trajectory/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <set>

#include "analysis/parallel.hpp"
#include "analysis/superposition.hpp"
#include "analysis/trajectory/system.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

// More than this many are a solvent or a membrane, and no complex.
constexpr std::size_t most_watched_molecules = 64;

AtomList both(AtomList first, const AtomList& second) {
  if (first != second) first.insert(first.end(), second.begin(), second.end());
  return first;
}

WeightedAtoms weighted_atoms(const Topology& topology, const AtomList& indices,
                             std::span<const Vec3> reference) {
  WeightedAtoms atoms{indices, masses_of(topology, indices)};
  gather(reference, indices, atoms.reference);
  return atoms;
}

bool take_batch(FrameWalk& walk, std::size_t size, std::vector<Frame>& frames) {
  frames.clear();
  for (std::optional<Frame> frame; frames.size() < size && (frame = walk.next());) {
    frames.push_back(*frame);
  }
  return !frames.empty();
}

}  // namespace

// One thread's batch of frames and its buffers, which are kept from frame to frame.
struct TrajectoryReader::ThreadState {
  std::vector<FrameConsumer> consumers;
  std::vector<Frame> frames;
  FrameBuffer buffer;
  std::vector<Vec3> selection;
  std::vector<Vec3> fitted;
  std::int64_t split_frames = 0;  // in which a complex lies on opposite sides of the box
};

TrajectoryReader::TrajectoryReader(const Topology& topology, const TrajectoryFile& file,
                                   ReaderSettings settings)
    : topology_(topology),
      file_(file),
      settings_(std::move(settings)),
      whole_atoms_(both(both(settings_.selection, settings_.fit_atoms), settings_.whole_atoms)),
      contacts_(
          contacts_among(topology, whole_atoms_,
                         settings_.unwrapping == Unwrapping::complexes ? SIZE_MAX : most_watched_molecules)),
      unwrapper_(topology, whole_atoms_, settings_.unwrapping, contacts_),
      atoms_needed_(std::max<std::size_t>(unwrapper_.atoms_needed(), 1)) {
  for (const std::size_t atom : settings_.stored_atoms) atoms_needed_ = std::max(atoms_needed_, atom + 1);
  std::vector<Vec3> reference = topology.positions;
  unwrapper_.make_whole(reference, topology.box);
  is_reference_split_ = settings_.fits && unwrapper_.is_split(reference, topology.box);
  selection_ = weighted_atoms(topology, settings_.selection, reference);
  fit_atoms_ = weighted_atoms(topology, settings_.fit_atoms, reference);
}

FramesRead TrajectoryReader::read(int threads,
                                  const std::function<std::vector<FrameConsumer>()>& new_consumers,
                                  const std::function<void(double)>& progress) const {
  FrameWalk walk = walk_headers();
  FramesRead frames;
  std::int64_t split_frames = 0;
  const auto merge = [&](ThreadState& thread) {
    for (const FrameConsumer& consumer : thread.consumers) consumer.merge();
    if (frames.count == 0) frames.first_time = thread.frames.front().header.time;
    frames.last_time = thread.frames.back().header.time;
    frames.count += thread.frames.size();
    split_frames += std::exchange(thread.split_frames, 0);
    if (progress) {
      progress(static_cast<double>(thread.frames.back().end()) / static_cast<double>(file_.size()));
    }
  };
  const std::size_t batch_size =
      settings_.has_slow_measure ? 1 : std::clamp<std::size_t>((1U << 17U) / atoms_needed_, 1, 64);
  run_pipeline(threads, [&] {
    const auto thread = std::make_shared<ThreadState>(ThreadState{.consumers = new_consumers()});
    return PipelineStages{.take = [&, thread] { return take_batch(walk, batch_size, thread->frames); },
                          .work =
                              [this, thread] {
                                for (const Frame& frame : thread->frames) process(frame, *thread);
                              },
                          .merge = [&, thread] { merge(*thread); }};
  });
  frames.is_in_order = walk.is_in_order();
  frames.warnings = walk.warnings();
  if (split_frames > 0 || is_reference_split_) {
    frames.warnings.push_back(
        fmt::format("the selection's molecules lie on opposite sides of the box in {}{}, which distorts the "
                    "results as it does gmx's; add --join to keep them together",
                    is_reference_split_ ? "the topology and in " : "", count_of(split_frames, "frame")));
  }
  return frames;
}

void TrajectoryReader::process(const Frame& frame, ThreadState& thread) const {
  file_.read(frame, atoms_needed_, thread.buffer);
  FramePositions positions{.time = frame.header.time, .box = box_of(frame), .all = thread.buffer.positions};
  for (const FrameConsumer& consumer : thread.consumers) {
    if (consumer.takes_stored_positions) consumer.add(positions);
  }
  make_whole(unwrapper_, frame, thread.buffer);
  if (unwrapper_.is_split(positions.all, positions.box)) ++thread.split_frames;
  gather(positions.all, selection_.indices, thread.selection);
  positions.selection = thread.selection;
  if (settings_.fits) {
    gather(positions.all, fit_atoms_.indices, thread.fitted);
    const Fit fit = fit_onto(fit_atoms_.reference, thread.fitted, fit_atoms_.masses);
    thread.fitted.resize(thread.selection.size());
    std::ranges::transform(thread.selection, thread.fitted.begin(),
                           [fit](Vec3 atom) { return fit.apply(atom); });
    positions.fitted = thread.fitted;
  }
  for (const FrameConsumer& consumer : thread.consumers) {
    if (!consumer.takes_stored_positions) consumer.add(positions);
  }
}

Conformations TrajectoryReader::read_molecules(const std::vector<Frame>& frames) const {
  const AtomList selected = both(selection_.indices, fit_atoms_.indices);
  const AtomList first_atoms = molecules_around(topology_, selected);
  std::set<std::uint32_t> molecules;
  for (const std::uint32_t atom : selected) molecules.insert(first_atoms[atom]);
  Conformations conformations;
  AtomList atoms;
  for (std::uint32_t atom = 0; atom < first_atoms.size(); ++atom) {
    if (!molecules.contains(first_atoms[atom])) continue;
    atoms.push_back(atom);
    conformations.molecules.push_back(first_atoms[atom]);
  }
  conformations.atoms = describe_atoms(topology_, atoms);
  // The contacts may lead through molecules that another measure has selected.
  const Unwrapper unwrapper(topology_, both(atoms, settings_.whole_atoms), settings_.unwrapping, contacts_);
  FrameBuffer buffer;
  for (const Frame& frame : frames) {
    file_.read(frame, unwrapper.atoms_needed(), buffer);
    make_whole(unwrapper, frame, buffer);
    std::vector<Vec3>& positions = conformations.positions.emplace_back();
    gather(buffer.positions, fit_atoms_.indices, positions);
    const Fit fit = fit_onto(fit_atoms_.reference, positions, fit_atoms_.masses);
    gather(buffer.positions, atoms, positions);
    for (Vec3& position : positions) position = fit.apply(position);
  }
  return conformations;
}

FrameWalk TrajectoryReader::walk_headers() const {
  return {file_, settings_.frames, topology_.positions.size()};
}

Box TrajectoryReader::box_of(const Frame& frame) const { return periodic_part(frame.header.box, topology_); }

void TrajectoryReader::make_whole(const Unwrapper& unwrapper, const Frame& frame, FrameBuffer& buffer) const {
  at_place([&] { return file_.place_of(frame); },
           [&] { unwrapper.make_whole(buffer.positions, box_of(frame)); });
}

}  // namespace molrun::analysis
