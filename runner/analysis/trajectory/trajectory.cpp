#include "analysis/trajectory/trajectory.hpp"

#include <fmt/core.h>

#include <set>

#include "analysis/kernels/packing.hpp"
#include "analysis/parallel.hpp"
#include "analysis/superposition.hpp"
#include "analysis/trajectory/fluctuations.hpp"
#include "analysis/trajectory/system.hpp"
#include "support/error.hpp"

namespace molrun {
namespace {

// More than this many are a solvent or a membrane, and no complex.
constexpr std::size_t most_watched_molecules = 64;

struct Group {
  std::vector<float> masses;
  std::vector<Vec3> reference;
};

// What is gathered from some frames. That of a few is absorbed by that of all, in the order of the file.
struct Tally {
  std::vector<FrameValues> values;
  Fluctuations fluctuations;
  std::optional<Rdf> rdf;
  Ensemble ensemble;
  std::size_t scattered = 0;  // frames
};

struct Worker {
  std::vector<Frame> frames;
  FrameBuffer buffer;
  std::vector<Vec3> measured;
  std::vector<Vec3> fitted;
  Tally tally;
};

AtomList both(AtomList first, const AtomList& second) {
  if (first != second) first.insert(first.end(), second.begin(), second.end());
  return first;
}

void require_room_for_matrix(const TrajectoryJob& job, std::size_t in_range, int threads) {
  const auto frames_at = [&](std::size_t stride) { return (in_range + stride - 1) / stride; };
  const auto bytes_at = [&](std::size_t stride) {
    const std::uint64_t frames = frames_at(stride);
    return frames * (4 * frames + 384) +
           (24 * frames + 1024 * static_cast<std::uint64_t>(threads)) * job.atoms.size();
  };
  const std::uint64_t room = job.free_bytes / 10 * 9;
  if (bytes_at(job.frames.stride) <= room) return;
  // The stride leaves a margin, so that it still fits when a little less is free.
  std::size_t stride = job.frames.stride;
  while (frames_at(stride) > 1 && bytes_at(stride) > room / 10 * 9) ++stride;
  fail(Fault::usage,
       fmt::format("the RMSD matrix of {} frames needs {} of memory, and {} can be had",
                   frames_at(job.frames.stride),
                   format_bytes(static_cast<std::int64_t>(bytes_at(job.frames.stride))),
                   format_bytes(static_cast<std::int64_t>(room))),
       frames_at(stride) > 1
           ? fmt::format("use --stride {}, which leaves {} frames", stride, frames_at(stride))
           : "select fewer atoms, or use a machine with more memory");
}

class Pass {
 public:
  Pass(const Topology& topology, const TrajectoryFile& file, const TrajectoryJob& job, Backend& backend)
      : topology_(topology),
        file_(file),
        job_(job),
        backend_(backend),
        wanted_(both(job.atoms, job.fitted)),
        contacts_(contacts_among(topology, wanted_,
                                 job.mending == Mending::complexes ? SIZE_MAX : most_watched_molecules)),
        mender_(topology, wanted_, job.mending, contacts_),
        reach_(mender_.reach()),
        total_{.fluctuations = Fluctuations(job.rmsf ? job.atoms.size() : 0)} {
    std::vector<Vec3> reference = topology.positions;
    mender_.mend(reference, topology.box);
    is_reference_scattered_ = (job.rmsd || job.rmsf) && mender_.is_scattered(reference, topology.box);
    for (const auto& [group, atoms] : {std::pair(&measured_, &job.atoms), {&fitted_, &job.fitted}}) {
      group->masses = masses_of(topology, *atoms);
      gather(reference, *atoms, group->reference);
    }
    if (job.matrix || job.rdf) survey();
  }

  TrajectoryResult run() && {
    FrameWalk walk = start_walk();
    const Tally blank = total_;
    if (job_.matrix) total_.ensemble.positions.reserve(rows_.size() * job_.atoms.size());
    // How the frames are shared out does not depend on the threads, and so neither does any sum.
    const std::size_t batch = job_.rdf ? 1 : std::clamp<std::size_t>((1U << 17U) / reach_, 1, 64);
    run_pipeline(backend_.threads(), [&] {
      const auto worker = std::make_shared<Worker>(Worker{.tally = blank});
      return Stages{.take = [&, worker] { return take(walk, batch, worker->frames); },
                    .work =
                        [this, worker] {
                          for (const Frame& frame : worker->frames) measure(frame, *worker);
                        },
                    .merge = [this, worker] { merge(*worker); }};
    });
    result_.is_in_order = walk.is_in_order();
    result_.warnings = walk.warnings();
    warn_of_scattering();
    result_.rmsf = total_.fluctuations.rmsf(result_.frames.size());
    result_.rdf = std::move(total_.rdf);
    if (job_.matrix) compare_frames();
    return std::move(result_);
  }

 private:
  [[nodiscard]] FrameWalk start_walk() const { return {file_, job_.frames, topology_.positions.size()}; }
  [[nodiscard]] Box box_of(const Frame& frame) const { return periodic_part(frame.header.box, topology_); }

  // The quadratic work is sized, and refused if need be, from the frames' headers alone.
  void survey() {
    FrameWalk walk = start_walk();
    std::optional<Frame> frame = walk.next();
    const Box first = box_of(frame.value());
    Box tightest = first;
    std::size_t count = 0;
    for (; frame; frame = walk.next(), ++count) {
      if (longest_cutoff(box_of(*frame)) < longest_cutoff(tightest)) tightest = box_of(*frame);
      if (job_.matrix && count * count < job_.free_bytes) rows_.push_back(*frame);
    }
    if (job_.matrix) require_room_for_matrix(job_, walk.in_range(), backend_.threads());
    if (!job_.rdf) return;
    total_.rdf.emplace(*job_.rdf, count, first, tightest, backend_);
    reach_ = std::max<std::size_t>(reach_, std::ranges::max(both(job_.rdf->centres, job_.rdf->atoms)) + 1);
  }

  static bool take(FrameWalk& walk, std::size_t batch, std::vector<Frame>& frames) {
    frames.clear();
    for (std::optional<Frame> frame; frames.size() < batch && (frame = walk.next());) {
      frames.push_back(*frame);
    }
    return !frames.empty();
  }

  void mend(const Mender& mender, const Frame& frame, FrameBuffer& buffer) const {
    at_place([&] { return file_.place_of(frame); }, [&] { mender.mend(buffer.positions, box_of(frame)); });
  }

  void measure(const Frame& frame, Worker& worker) const {
    auto& [frames, buffer, measured, fitted, tally] = worker;
    FrameValues& values = tally.values.emplace_back(FrameValues{.time = frame.header.time});
    file_.read(frame, reach_, buffer);
    if (tally.rdf) tally.rdf->add(buffer.positions, box_of(frame));
    mend(mender_, frame, buffer);
    if (mender_.is_scattered(buffer.positions, box_of(frame))) ++tally.scattered;
    gather(buffer.positions, job_.atoms, measured);
    if (job_.gyration) values.gyration = gyration_of(measured, measured_.masses);
    if (job_.matrix) add_structure(tally.ensemble, measured, measured_.masses);
    if (!job_.rmsd && !job_.rmsf) return;
    gather(buffer.positions, job_.fitted, fitted);
    const Fit fit = fit_onto(fitted_.reference, fitted, fitted_.masses);
    for (Vec3& position : measured) position = fit.apply(position);
    values.rmsd = rmsd_between(measured, measured_.reference, measured_.masses);
    tally.fluctuations.add(measured, measured_.reference);
  }

  void merge(Worker& worker) {
    Tally& tally = worker.tally;
    result_.frames.append(tally.values);
    tally.values.clear();
    total_.fluctuations.absorb(tally.fluctuations);
    if (total_.rdf) total_.rdf->absorb(tally.rdf.value());
    move_structures(tally.ensemble, total_.ensemble);
    total_.scattered += std::exchange(tally.scattered, 0);
    if (job_.progress) {
      job_.progress(static_cast<double>(worker.frames.back().end()) / static_cast<double>(file_.size()));
    }
  }

  void warn_of_scattering() {
    if (total_.scattered == 0 && !is_reference_scattered_) return;
    result_.warnings.push_back(
        fmt::format("the selection's molecules lie on opposite sides of the box in {}{}, which distorts the "
                    "results as it does "
                    "gmx's; add --join to keep them together",
                    is_reference_scattered_ ? "the topology and in " : "",
                    count_of(static_cast<std::int64_t>(total_.scattered), "frame")));
  }

  void compare_frames() {
    const std::size_t size = rows_.size();
    result_.matrix.resize(size * size);
    backend_.for_rmsds(static_cast<double>(size * size) / 2, static_cast<double>(job_.atoms.size()))
        .rmsd_matrix(total_.ensemble, result_.matrix);
    for (const Frame& frame : rows_) result_.times.push_back(frame.header.time);
    result_.clusters = find_clusters(result_.matrix, size, job_.cluster_cutoff);
    read_centres();
  }

  void read_centres() {
    Centres& centres = result_.centres;
    const AtomList firsts = molecules_around(topology_, wanted_);
    std::set<std::uint32_t> molecules;
    for (const std::uint32_t atom : wanted_) molecules.insert(firsts[atom]);
    AtomList atoms;
    for (std::uint32_t atom = 0; atom < firsts.size(); ++atom) {
      if (!molecules.contains(firsts[atom])) continue;
      atoms.push_back(atom);
      centres.molecules.push_back(firsts[atom]);
    }
    centres.atoms = describe_atoms(topology_, atoms);
    const Mender mender(topology_, atoms, job_.mending, contacts_);
    FrameBuffer buffer;
    for (const FrameCluster& cluster :
         std::span(result_.clusters).first(std::min(Centres::most, result_.clusters.size()))) {
      file_.read(rows_[cluster.centre], mender.reach(), buffer);
      mend(mender, rows_[cluster.centre], buffer);
      std::vector<Vec3>& structure = centres.structures.emplace_back();
      gather(buffer.positions, job_.fitted, structure);
      const Fit fit = fit_onto(fitted_.reference, structure, fitted_.masses);
      gather(buffer.positions, atoms, structure);
      for (Vec3& position : structure) position = fit.apply(position);
    }
  }

  const Topology& topology_;
  const TrajectoryFile& file_;
  const TrajectoryJob& job_;
  Backend& backend_;
  AtomList wanted_;
  std::vector<Link> contacts_;
  Mender mender_;
  std::size_t reach_;  // how many atoms of a frame are read
  Group measured_;
  Group fitted_;
  bool is_reference_scattered_ = false;
  std::vector<Frame> rows_;  // of the matrix
  Tally total_;
  TrajectoryResult result_;
};

}  // namespace

TrajectoryResult analyze_trajectory(const Topology& topology, const TrajectoryFile& file,
                                    const TrajectoryJob& job, Backend& backend) {
  return Pass(topology, file, job, backend).run();
}

}  // namespace molrun
