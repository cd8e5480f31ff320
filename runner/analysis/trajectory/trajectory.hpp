// Running several measures over a trajectory, in one pass.
#pragma once

#include "analysis/trajectory/measure.hpp"

namespace molrun::analysis {

// The full description of one trajectory analysis: which measures to compute, on which atoms and frames. Fits
// and sums are weighted by mass, and the reference is the topology's structure.
struct TrajectoryJob {
  std::vector<MeasureKind> measures;
  MeasureSettings settings;  // its atoms include "select" and "fit", if a measure uses the selection
  FrameChoice frames;
  Unwrapping unwrapping = Unwrapping::complexes;
  FrameSelector select_in_frame;          // if some selections are dynamic
  std::uint64_t free_bytes = UINT64_MAX;  // of memory
  std::function<void(double)> progress;   // is told the share of the file that has been read
};

// The results of a trajectory analysis: a summary of the frames read, and each measure's output in order.
struct TrajectoryResult {
  FramesRead frames;
  std::vector<MeasureResults> measures;
};

TrajectoryResult analyze_trajectory(const Topology& topology, const TrajectoryParts& parts,
                                    const TrajectoryJob& job, Backend& backend);

}  // namespace molrun::analysis
