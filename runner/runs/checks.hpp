// Finding out, without writing anything, whether a run can begin.
#pragma once

#include "plan/sweep.hpp"

namespace molrun::runs {

// The result of checking whether a run can begin. `molrun run` fails on the first of the problems, and
// `molrun plan` lists them all.
struct RunCheck {
  std::vector<Error> problems;
  Strings warnings;
};

// Plans every run that the task stands for, and passes each to `visit`. Fails on bad input at any of them.
RunCheck check_runs(const plan::Task& task, const plan::World& world,
                    const std::function<void(const plan::PlannedRun&)>& visit = {});

}  // namespace molrun::runs
