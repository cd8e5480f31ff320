// The selections of a trajectory's analysis, from their texts to their atoms.
#pragma once

#include "analysis/trajectory/trajectory.hpp"
#include "commands/analyze/topology.hpp"

namespace molrun::commands {

// Fails on a selection that GROMACS would silently misread.
void check_selection(const std::string& option, const std::string& text);

// Reads the topology, and gives the job the atoms of each text in its settings. `files` has no selections
// yet.
analysis::Topology select_atoms(analysis::TopologyQuery files, const analysis::TrajectoryParts& parts,
                                const GmxChoice& gmx, const plan::World& world, analysis::TrajectoryJob& job);

}  // namespace molrun::commands
