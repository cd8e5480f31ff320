// Repeating a command on a compute node, when it was typed on a cluster's login node.
#pragma once

#include "support/text.hpp"

namespace molrun::commands {

// The result of a command that another molrun has carried out on a compute node. That molrun has printed the
// output.
struct RanOnNode {
  int exit_code = 0;
};

// The arguments for that molrun.
inline Strings with_command(const std::string& command, Strings args) {
  args.insert(args.begin(), command);
  return args;
}

}  // namespace molrun::commands
