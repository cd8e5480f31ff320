// Runs a task's steps on this machine, planning again whenever one has succeeded.
#pragma once

#include <climits>

#include "execution/session.hpp"
#include "plan/plan.hpp"

namespace molrun {

// The parts of a run that one job is to do. Those before are taken as done.
struct Turn {
  int first = 0;
  int last = INT_MAX;
};

// Returns when every step of its turn has succeeded, or the record says that it is paused. Throws Error if
// one failed, or Stopped after a signal; either way, only once no step is running any more.
void execute(Task& task, Session& session, const Catalog& catalog, Turn turn = {});

// Makes the record list the plan's steps and results.
void record_plan(const Task& task, const Plan& plan, Record& record);

}  // namespace molrun
