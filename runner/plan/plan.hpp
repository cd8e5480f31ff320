// The plan: what `run` executes and what `plan` prints, from one pure function.
#pragma once

#include <vector>

#include "plan/task.hpp"

namespace molrun {

struct Plan : Work {
  int cpus = 1;
  int gpus = 0;
  int nodes = 1;
};

Plan make_plan(const Task& task);

// How many of the steps, from the first on, are to be run before it pauses or ends.
std::size_t steps_due(const Task& task, const Plan& plan);

// For each step, the job that it runs in, from 0. A job ends where the next step needs other resources.
std::vector<int> parts_of(const Task& task, const Plan& plan);

LeaseRequest lease_request_of(const Task& task, const Step& step);

// Before the step has its lease, with the GPUs and CPUs that it would get on an idle machine.
Launch launch_of(const Task& task, const Step& step);

// What the runtime needs to unpack the image on all the run's nodes.
Launch launch_of(const Task& task);

// The whole command, runtime included.
Command full_command(const Task& task, const Step& step);

// What this machine lacks to carry out the plan.
std::vector<Problem> find_problems(const Task& task, const Plan& plan);

}  // namespace molrun
