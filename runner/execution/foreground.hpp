// One command in the current folder, on the user's own terminal and without a run folder.
#pragma once

#include "plan/task.hpp"

namespace molrun::execution {

// A single command to run in a container image, in the current folder and without a run folder, as `molrun
// exec` does.
struct ForegroundCommand {
  plan::Request request;
  Strings argv;  // a shell if empty
  bool network = false;
  int out = -1;  // the descriptors for its stdout and stderr, if not molrun's
  int err = -1;  // if this is set, the command gets no terminal
};

// The exit code of a command that ran in a container, and its full command line with the runtime's part.
struct ForegroundResult {
  Command command;
  int exit_code = 0;
};

// Takes the lease, and meanwhile says what it is waiting for.
void wait_for(host::Lease& lease);

ForegroundResult run_in_foreground(const ForegroundCommand& foreground, const plan::World& world);

}  // namespace molrun::execution
