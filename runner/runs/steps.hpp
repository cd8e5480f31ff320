// Doing a run's work in this process: its steps, or the points of its sweep.
#pragma once

#include "runs/sessions.hpp"

namespace molrun {

// With `is_frozen`, the inputs stay as they were when the run was submitted.
void run_task(Task& task, Session& session, const World& world, const ExecutionOptions& options = {},
              bool is_frozen = false);

}  // namespace molrun
