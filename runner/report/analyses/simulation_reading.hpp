// A simulation's measures in words: whether it has settled, and whether its ligand stays bound.
#pragma once

#include "analysis/trajectory/trajectory.hpp"
#include "report/document.hpp"

namespace molrun::report {

// `metrics` are those of all the trajectory's measures.
std::vector<Finding> motion_findings(const analysis::TrajectoryResult& result, const Values& metrics);

// From the metrics of an energy file that spans so many picoseconds.
std::vector<Finding> energy_findings(const Values& metrics, double length);

}  // namespace molrun::report
