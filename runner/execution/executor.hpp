// Runs a task's steps on this machine, planning again whenever one has succeeded.
#pragma once

#include "execution/session.hpp"
#include "plan/plan.hpp"

namespace molrun {

// Returns when every step has succeeded. Throws Error if one failed, or Stopped after a signal; either
// way, only once no step is running any more.
void execute(Task& task, Session& session, const Catalog& catalog);

// Makes the record list the plan's steps and results.
void record_plan(const Task& task, const Plan& plan, Record& record);

}  // namespace molrun
