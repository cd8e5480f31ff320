#include "analysis/trajectory/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <set>

#include "analysis/parallel.hpp"
#include "analysis/superposition.hpp"
#include "analysis/trajectory/complexes.hpp"
#include "analysis/trajectory/system.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

std::vector<Link> links_between_molecules(const Topology& topology, const AtomList& atoms,
                                          Unwrapping unwrapping) {
  if (unwrapping == Unwrapping::none) return {};
  if (unwrapping == Unwrapping::all) return links_of_complex(topology, atoms, true);
  const AtomList solute = solute_among(topology, atoms);
  return unwrapping == Unwrapping::complexes ? links_of_complex(topology, solute)
                                             : contacts_among(topology, solute);
}

}  // namespace

// One thread's batch of frames and its buffers, which are kept from frame to frame.
struct TrajectoryReader::ThreadState {
  std::vector<FrameConsumer> consumers;
  std::vector<Frame> frames;
  std::size_t frames_before = 0;
  FrameBuffer buffer;
  std::vector<Vec3> selection;
  std::vector<Vec3> fitted;
  std::int64_t split_frames = 0;  // in which a complex lies on opposite sides of the box
};

TrajectoryReader::TrajectoryReader(const Topology& topology, const TrajectoryParts& parts,
                                   ReaderSettings settings)
    : topology_(topology),
      parts_(parts),
      settings_(std::move(settings)),
      whole_atoms_(both(both(settings_.selection, settings_.fit_atoms), settings_.whole_atoms)),
      contacts_(links_between_molecules(topology, whole_atoms_, settings_.unwrapping)),
      unwrapper_(topology, whole_atoms_, settings_.unwrapping, contacts_),
      atoms_needed_(std::max<std::size_t>(unwrapper_.atoms_needed(), 1)),
      reference_(topology.positions) {
  for (const std::size_t atom : settings_.stored_atoms) atoms_needed_ = std::max(atoms_needed_, atom + 1);
  const std::size_t common = at_place(parts.name(), [&] { return atoms_in_common(topology, parts.atoms()); });
  if (settings_.select_in_frame) {
    AtomList all(common);
    std::iota(all.begin(), all.end(), 0);
    unwrapper_of_all_.emplace(topology, all, std::min(settings_.unwrapping, Unwrapping::molecules),
                              std::vector<Link>{});
    atoms_needed_ = std::max(atoms_needed_, unwrapper_of_all_->atoms_needed());
  }
  if (atoms_needed_ > common) {
    fail(Fault::usage,
         fmt::format("{}: it has {} atoms, and the topology has {}; {} is needed, and is not among them",
                     parts.name(), parts.atoms(), topology.positions.size(),
                     name_atom(topology, static_cast<std::uint32_t>(atoms_needed_ - 1))),
         fmt::format("select only from the first {} atoms, or give the topology of the atoms that were saved",
                     common));
  }
  unwrapper_.make_whole(reference_, topology.box);
  is_reference_split_ = settings_.fits && unwrapper_.is_split(reference_, topology.box);
  selection_ = weighted(settings_.selection);
  fit_atoms_ = weighted(settings_.fit_atoms);
  const auto is_gap = [](std::uint32_t atom, std::uint32_t next) { return next != atom + 1; };
  is_selection_in_a_row_ =
      !settings_.selection.empty() &&
      std::ranges::adjacent_find(settings_.selection, is_gap) == settings_.selection.end();
}

WeightedAtoms TrajectoryReader::weighted(const AtomList& atoms) const {
  return {atoms, masses_of(topology_, atoms), gathered(reference_, atoms)};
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
    if (progress) progress(parts_.share_up_to(thread.frames.back()));
  };
  const std::size_t batch_size =
      settings_.has_slow_measure ? 1 : std::clamp<std::size_t>((1U << 17U) / atoms_needed_, 1, 64);
  std::size_t taken = 0;
  const auto take = [&](ThreadState& thread) {
    thread.frames.clear();
    for (std::optional<Frame> frame; thread.frames.size() < batch_size && (frame = walk.next());) {
      thread.frames.push_back(*frame);
    }
    thread.frames_before = std::exchange(taken, taken + thread.frames.size());
    return !thread.frames.empty();
  };
  const auto work = [&](ThreadState& thread) {
    for (std::size_t i = 0; i < thread.frames.size(); ++i) {
      process(thread.frames[i], thread.frames_before + i + 1, thread);
    }
  };
  run_pipeline(threads, [&] {
    const auto thread = std::make_shared<ThreadState>(ThreadState{.consumers = new_consumers()});
    return PipelineStages{[&, thread] { return take(*thread); }, [&, thread] { work(*thread); },
                          [&, thread] { merge(*thread); }};
  });
  frames.is_in_order = walk.is_in_order();
  frames.warnings = walk.warnings();
  if (split_frames > 0 || is_reference_split_) {
    frames.warnings.push_back(
        fmt::format("the selection's molecules lie on opposite sides of the box in {}{}, which distorts the "
                    "results as it does gmx's; leave out --no-join to keep them together",
                    is_reference_split_ ? "the topology and in " : "", count_of(split_frames, "frame")));
  }
  return frames;
}

void TrajectoryReader::process(const Frame& frame, std::size_t number, ThreadState& thread) const {
  parts_[frame.part].read(frame, atoms_needed_, thread.buffer);
  FramePositions positions{number, frame.header.step, frame.header.time, box_of(frame),
                           thread.buffer.positions};
  if (unwrapper_of_all_) {
    thread.selection.assign(positions.all.begin(),
                            positions.all.begin() + static_cast<std::ptrdiff_t>(atoms_needed_));
    make_whole(*unwrapper_of_all_, frame, thread.selection);
    positions.dynamic = settings_.select_in_frame(thread.selection, positions.box);
  }
  for (const FrameConsumer& consumer : thread.consumers) {
    if (consumer.takes_stored_positions) consumer.add(positions);
  }
  make_whole(unwrapper_, frame, thread.buffer.positions);
  if (unwrapper_.is_split(positions.all, positions.box)) ++thread.split_frames;
  if (!is_selection_in_a_row_) gather(positions.all, selection_.indices, thread.selection);
  positions.selection = is_selection_in_a_row_
                            ? positions.all.subspan(selection_.indices.front(), selection_.indices.size())
                            : std::span<const Vec3>(thread.selection);
  if (settings_.fits) {
    const bool fits_on_itself = fit_atoms_.indices == selection_.indices;
    if (!fits_on_itself) gather(positions.all, fit_atoms_.indices, thread.fitted);
    const Fit fit = fit_onto(fit_atoms_.reference, fits_on_itself ? positions.selection : thread.fitted,
                             fit_atoms_.masses);
    thread.fitted.resize(positions.selection.size());
    std::ranges::transform(positions.selection, thread.fitted.begin(),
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
  for (std::uint32_t atom = 0; atom < parts_.atoms(); ++atom) {
    if (!molecules.contains(first_atoms[atom])) continue;
    atoms.push_back(atom);
    conformations.molecules.push_back(first_atoms[atom]);
  }
  conformations.atoms = describe_atoms(topology_, atoms);
  // The contacts may lead through molecules that another measure has selected.
  const Unwrapper unwrapper(topology_, both(atoms, settings_.whole_atoms), settings_.unwrapping, contacts_);
  FrameBuffer buffer;
  for (const Frame& frame : frames) {
    parts_[frame.part].read(frame, unwrapper.atoms_needed(), buffer);
    make_whole(unwrapper, frame, buffer.positions);
    std::vector<Vec3>& positions = conformations.positions.emplace_back();
    gather(buffer.positions, fit_atoms_.indices, positions);
    const Fit fit = fit_onto(fit_atoms_.reference, positions, fit_atoms_.masses);
    gather(buffer.positions, atoms, positions);
    for (Vec3& position : positions) position = fit.apply(position);
  }
  return conformations;
}

FrameWalk TrajectoryReader::walk_headers() const { return {parts_, settings_.frames}; }

Box TrajectoryReader::box_of(const Frame& frame) const { return periodic_part(frame.header.box, topology_); }

void TrajectoryReader::make_whole(const Unwrapper& unwrapper, const Frame& frame,
                                  std::span<Vec3> positions) const {
  at_place([&] { return parts_[frame.part].place_of(frame); },
           [&] { unwrapper.make_whole(positions, box_of(frame)); });
}

}  // namespace molrun::analysis
