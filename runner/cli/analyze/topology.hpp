// Getting a topology and its selections: from libgromacs, or else from the gmx in an image.
#pragma once

#include "analysis/trajectory/libgromacs.hpp"
#include "cli/arguments.hpp"
#include "plan/world.hpp"

namespace molrun {

inline constexpr const char* bridge_name = "molrun-gromacs";

// Those that say where to find a newer GROMACS.
std::vector<Option> topology_options();

// Fails if a selection is empty.
Topology read_topology(const TopologyQuery& query, const Arguments& arguments, const World& world);

}  // namespace molrun
