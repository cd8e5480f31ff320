// All that is asked of a trajectory, in one pass over it.
#pragma once

#include <boost/core/noinit_adaptor.hpp>

#include "analysis/trajectory/clusters.hpp"
#include "analysis/trajectory/frame_walk.hpp"
#include "analysis/trajectory/mending.hpp"
#include "analysis/trajectory/rdf.hpp"
#include "support/disk_list.hpp"

namespace molrun {

// Fits and sums are weighted by mass, and the reference is the topology's structure.
struct TrajectoryJob {
  FrameChoice frames;
  AtomList atoms;   // what is measured; none for an RDF alone
  AtomList fitted;  // what is laid on the reference for RMSD and RMSF
  Mending mending = Mending::molecules;
  bool rmsd = false;
  bool rmsf = false;
  bool gyration = false;
  bool matrix = false;
  float cluster_cutoff = 0.1F;
  std::optional<RdfJob> rdf;
  std::uint64_t free_bytes = UINT64_MAX;  // for the matrix
  std::function<void(double)> progress;   // is told the share of the file that has been read
};

struct FrameValues {
  double time = 0;
  double rmsd = 0;
  std::array<double, 4> gyration{};
};

// Of the largest clusters, whole molecules and laid on the reference.
struct Centres {
  static constexpr std::size_t most = 20;

  std::vector<Atom> atoms;
  AtomList molecules;  // for each atom; the same number for those of one
  std::vector<std::vector<Vec3>> structures;
};

struct TrajectoryResult {
  DiskList<FrameValues> frames;
  bool is_in_order = true;  // time never goes back
  std::vector<double> rmsf;
  std::optional<Rdf> rdf;
  // Not cleared, so that its pages are first touched by the threads that fill them.
  std::vector<float, boost::noinit_adaptor<std::allocator<float>>> matrix;
  std::vector<double> times;  // of its rows
  std::vector<FrameCluster> clusters;
  Centres centres;
  Strings warnings;
};

TrajectoryResult analyze_trajectory(const Topology& topology, const TrajectoryFile& file,
                                    const TrajectoryJob& job, Backend& backend);

}  // namespace molrun
