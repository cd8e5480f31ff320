// What was found in a trajectory, for people.
#pragma once

#include "analysis/trajectory/trajectory.hpp"
#include "report/analyses/analysis_report.hpp"

namespace molrun {

// Its files are made from the result as they are saved.
AnalysisReport trajectory_report(const TrajectoryResult& result, const TrajectoryJob& job,
                                 const Topology& topology);

}  // namespace molrun
