// --sweep node=...: one point on each of some nodes of a cluster.
#pragma once

#include "plan/request.hpp"

namespace molrun::plan {

inline constexpr const char* node_axis = "node";

// The sweep's axis of nodes; null if it has none, or if that name is one of the recipe's parameters.
const Axis* find_node_axis(const Request& request, const catalog::Recipe& recipe);

// Asks Slurm, and replaces `all` and ranges such as n[1-4] with the names of nodes. Those that take no jobs,
// where a point would wait for ever, go to the axis's `left_out`.
void resolve_nodes(Request& request, const catalog::Recipe& recipe, const Environment& environment);

// Makes the request of a point run on its node, with no more GPUs and CPUs than that node has.
void pin_to_node(Request& request, const std::string& node);

}  // namespace molrun::plan
