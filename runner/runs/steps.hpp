// Doing a run's work in this process: its steps, or the points of its sweep.
#pragma once

#include "runs/sessions.hpp"

namespace molrun::runs {

// With `is_frozen`, the inputs stay as they were when the run was submitted.
void run_task(plan::Task& task, execution::Session& session, const plan::World& world,
              const execution::ExecutionOptions& options = {}, bool is_frozen = false);

}  // namespace molrun::runs
