// The command line that `run` and `plan` share.
#pragma once

#include "cli/arguments.hpp"
#include "plan/task.hpp"

namespace molrun {

inline Option detach_option() {
  return {"detach", "", "Return at once, and let the run go on after you log out"};
}

inline Option until_option() { return {"until", "STEP", "Pause after this step; molrun resume carries on"}; }

inline Option plan_option() { return {"plan", "", "Only show what it would mount and run"}; }

// What `molrun plan` prints. Returns the exit code.
int print_plan(const Task& task, const Arguments& arguments, const World& world, bool is_resume = false);

// Without a recipe's parameters.
std::vector<Option> run_options();

// How the help describes a parameter.
Option option_for(const Param& param);

struct Invocation {
  Arguments arguments;
  std::string id;  // that the run has, or would have
  Task task;
};

// What the command line says, before the machine is looked at.
struct Wording {
  Arguments arguments;
  Recipe recipe;
  Request request;
  bool may_lack_params = false;  // required ones, which `prepare` does without
};

// `usage` has the command's own options; the shared ones and the recipe's parameters are added.
Wording read_wording(const std::string& command, Usage usage, const Strings& args, const World& world);

Invocation invocation_of(Wording wording, const World& world);

}  // namespace molrun
