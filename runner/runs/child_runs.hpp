// A child run is a whole run in a folder below its parent's: a point of a sweep, or a step that is a recipe.
#pragma once

#include "runs/sessions.hpp"

namespace molrun::runs {

// How much of this machine the run needs at most, from 0 to 1. A run that measures a speed needs all of it.
double share_of_machine(const plan::Task& task, const plan::World& world);

// The share of a run whose steps keep neither CPUs nor GPUs to themselves.
double least_share(const host::Machine& machine);

// A session at the child run: its first, or the next. It has yet to be claimed.
execution::Session child_session(const std::string& id, const plan::Task& task);

// Does the child run in this process. `on_start` is called once any failure would go on the child's own
// record.
Outcome run_as_child(const std::string& id, plan::Task& task, const plan::World& world,
                     const execution::ExecutionOptions& options = {},
                     const std::function<void()>& on_start = {});

}  // namespace molrun::runs
