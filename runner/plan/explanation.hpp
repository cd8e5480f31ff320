// A plan as `molrun plan` presents it: the steps, the reasons, and what stands in the way.
#pragma once

#include <set>

#include "plan/plan.hpp"
#include "plan/sweep.hpp"

namespace molrun::plan {

// The commentary that `molrun plan` prints with the steps: reasons for its choices, warnings, problems, and
// the files and network that the steps can access.
struct Explanation {
  std::optional<std::string> image_id;  // if the image is known to be here
  Strings notes;
  Strings warnings;
  std::vector<Problem> problems;
  std::set<Strings> reach;  // rows of a path, the network or a variable, and how steps may use it
  std::vector<report::Section> child_runs;  // the steps of each step that is a recipe
};

// Adds the notes on one of the runs that a request stands for, and what its steps can reach. `top` is the
// task of the request itself.
void explain_run(const PlannedRun& run, const Task& top, const Environment& environment,
                 Explanation& explanation);

// Warnings of the arguments after -- that name a file on the host which the steps will not find under that
// name.
Strings unseen_arguments(const Task& task, const Plan& plan);

// For a request that has targets.
report::Section targets_section(const Request& request);

report::Document plan_report(const Task& task, const Plan& plan, const Explanation& explanation);

}  // namespace molrun::plan
