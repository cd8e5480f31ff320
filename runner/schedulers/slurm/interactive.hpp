// Getting from a login node to a compute node, with the terminal.
#pragma once

#include "plan/request.hpp"
#include "plan/world.hpp"

namespace molrun::schedulers {

// Runs molrun again with these arguments in an allocation of its own, on this terminal. Returns the exit
// code.
int run_interactively(const plan::Request& request, const Strings& args, const plan::World& world);

// In a shell that has an allocation but is still on the login node: the same, on the allocation's first node.
std::optional<int> move_to_node(const plan::Request& request, const Strings& args, const plan::World& world);

}  // namespace molrun::schedulers
