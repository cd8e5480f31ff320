// The results of a trajectory's measures as a report. It knows no particular measure.
#pragma once

#include "analysis/trajectory/trajectory.hpp"
#include "report/analyses/analysis_report.hpp"

namespace molrun::report {

AnalysisReport trajectory_report(const analysis::TrajectoryResult& result);

}  // namespace molrun::report
