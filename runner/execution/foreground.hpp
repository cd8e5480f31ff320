// One command in the current folder, on the user's own terminal and without a run folder.
#pragma once

#include "plan/task.hpp"

namespace molrun::execution {

// A command that `molrun exec` or an analysis runs in an image, and where its output goes.
struct ForegroundCommand {
  plan::Request request;
  Strings argv;  // a shell if empty
  bool network = false;
  int out = -1;  // the descriptors for its stdout and stderr, if not molrun's
  int err = -1;  // with one of its own, it has no use for the terminal
};

// The whole command that was run, runtime included, and how it ended.
struct ForegroundResult {
  Command command;
  int exit_code = 0;
};

// Takes the lease, and meanwhile says what it is waiting for.
void wait_for(host::Lease& lease);

ForegroundResult run_in_foreground(const ForegroundCommand& foreground, const plan::World& world);

}  // namespace molrun::execution
