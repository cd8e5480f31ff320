// molrun reproduce
#pragma once

#include "commands/run.hpp"

namespace molrun::commands {

// The arguments of `molrun reproduce`, which repeats an earlier run as a new one.
struct ReproduceCommand {
  std::string run;     // its folder, its id, or "last"
  RunOptions options;  // what is to differ from that run
  bool allow_changed_inputs = false;
  bool only_plan = false;
};

// Starts a new run with the recipe, inputs, parameters and image of the named one.
RunResult reproduce_run(const ReproduceCommand& command, const plan::World& world);

}  // namespace molrun::commands
