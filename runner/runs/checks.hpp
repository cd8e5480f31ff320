// Finding out, without writing anything, whether a run can begin.
#pragma once

#include "plan/sweep.hpp"

namespace molrun {

// `molrun run` fails on the first of the problems, and `molrun plan` lists them all.
struct RunCheck {
  std::vector<Error> problems;
  Strings warnings;
};

// Plans every run that the task stands for, and passes each to `visit`. Fails on bad input at any of them.
RunCheck check_runs(const Task& task, const World& world,
                    const std::function<void(const PlannedRun&)>& visit = {});

}  // namespace molrun
