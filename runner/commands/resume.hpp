// molrun resume
#pragma once

#include "commands/run.hpp"
#include "schedulers/run_control.hpp"

namespace molrun::commands {

// The arguments of `molrun resume`, which continues a run that was interrupted, paused or has failed.
struct ResumeCommand {
  std::string run;  // its folder, its id, or "last"
  schedulers::ResumeOptions options;
  bool only_plan = false;
  Strings command_line;  // as typed after "resume", for molrun to repeat on a compute node
};

RunResult resume_named_run(const ResumeCommand& command, const plan::World& world);

}  // namespace molrun::commands
