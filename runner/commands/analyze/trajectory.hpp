// Analysing a trajectory: from the names of its files and the selections as typed, to the report.
#pragma once

#include "analysis/trajectory/trajectory.hpp"
#include "commands/analyze/analysis.hpp"
#include "commands/analyze/topology.hpp"

namespace molrun::commands {

// The input and options of `molrun analyze trajectory`: the files, measures, atom selections and frames.
struct TrajectoryRequest {
  std::string topology;  // these two are files or runs
  Strings trajectories;
  fs::path index_file;  // empty for the default groups
  std::vector<analysis::MeasureKind> measures;
  std::map<std::string, std::string> selections;  // as typed, by option: select, fit, and the measures' own
  Values values;                                  // of the measures' other options
  analysis::FrameChoice frames;
  analysis::Unwrapping unwrapping = analysis::Unwrapping::complexes;
  GmxChoice gmx;
};

// Fails on a selection that GROMACS would silently misread. It reads no file.
Analysis trajectory_analysis(TrajectoryRequest request);

}  // namespace molrun::commands
