// The plan: what `run` executes and what `plan` prints, from one pure function.
#pragma once

#include <vector>

#include "plan/task.hpp"

namespace molrun::plan {

// The execution plan of one run: its steps and its results so far, with the CPUs, GPUs and nodes it may use.
struct Plan : Work {
  int cpus = 1;
  int gpus = 0;
  int nodes = 1;
};

Plan make_plan(const Task& task);

// Plans one of the recipe's own steps again, as make_plan would. In a long recipe that is far quicker.
Step replan_step(const Task& task, const std::string& name);

// How many of the steps, from the first on, are to be run before it pauses or ends.
std::size_t steps_due(const Task& task, const Plan& plan);

// For each step, the job that it runs in, from 0. A job ends where the next step needs other resources,
// and a step that is a recipe has jobs of its own.
std::vector<int> parts_of(const Task& task, const Plan& plan);

host::LeaseRequest lease_request_of(const Task& task, const Step& step);

// Before the step has its lease, with the GPUs and CPUs that it would get on an idle machine.
runtimes::Launch launch_of(const Task& task, const Step& step);

// What the runtime needs to unpack each of the run's images on all its nodes.
std::vector<runtimes::Launch> image_launches(const Task& task);

// The whole command, runtime included.
Command full_command(const Task& task, const Step& step);

// What this machine lacks to carry out the plan.
std::vector<Problem> find_problems(const Task& task, const Plan& plan);

}  // namespace molrun::plan
