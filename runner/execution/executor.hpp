// Runs a task's steps on this machine, planning again whenever one has succeeded.
#pragma once

#include "execution/child_pool.hpp"
#include "execution/session.hpp"
#include "plan/plan.hpp"

namespace molrun::execution {

// The options of one call of execute(): which of the run's steps to do, and when earlier results stay valid.
struct ExecutionOptions {
  JobRange range;  // the parts before it are taken as done
  // Whether a checkpoint elsewhere depends on the run, so that a rebuilt image must not have it redone.
  bool keeps_results = false;
  std::string upstream;  // for a child run; see Request
};

// A callback that turns a step which calls another recipe into a nested run that is ready to start.
using PrepareChild = std::function<ChildRun(const plan::Step&, const ExecutionOptions&)>;

// Returns when every step of its range has succeeded, or the record says that it is paused. Throws Error if
// one failed, or Stopped after a signal; either way, only once no step is running any more.
void execute(plan::Task& task, Session& session, const catalog::Catalog& catalog,
             const ExecutionOptions& options, const PrepareChild& prepare_child);

// Makes the record list the plan's steps and results.
void record_plan(const plan::Task& task, const plan::Plan& plan, Record& record);

}  // namespace molrun::execution
