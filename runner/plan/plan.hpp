// The plan: what `run` executes and what `plan` prints, from one pure function.
#pragma once

#include <vector>

#include "plan/task.hpp"

namespace molrun {

// Every process of a step has this variable. Its value is the name of the step's container.
inline constexpr const char* step_variable = "MOLRUN_STEP";

struct Plan : Work {
  int cpus = 1;
  int gpus = 0;
};

Plan make_plan(const Task& task);

Wish wish_of(const Task& task, const Step& step);

// Before the step has its lease, with the GPUs and CPUs that it would get on an idle machine.
Launch launch_of(const Task& task, const Step& step);

// The whole command, runtime included.
Command full_command(const Task& task, const Step& step);

// What this machine lacks to carry out the plan.
std::vector<Problem> find_problems(const Task& task, const Plan& plan);

}  // namespace molrun
