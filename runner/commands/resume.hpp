// molrun resume
#pragma once

#include "commands/run.hpp"
#include "schedulers/run_control.hpp"

namespace molrun {

// What the user has said to `molrun resume`.
struct ResumeCommand {
  std::string run;  // its folder, its id, or "last"
  ResumeOptions options;
  bool only_plan = false;
  Strings command_line;  // as typed after "resume", for molrun to repeat on a compute node
};

RunResult resume_named_run(const ResumeCommand& command, const World& world);

}  // namespace molrun
