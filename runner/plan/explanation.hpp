// A plan as `molrun plan` presents it: the steps, the reasons, and what stands in the way.
#pragma once

#include <set>

#include "plan/plan.hpp"

namespace molrun {

struct Explanation {
  std::optional<std::string> image_id;  // if the image is known to be here
  Strings notes;
  Strings warnings;
  std::vector<Problem> problems;
  std::set<Strings> reach;  // what the steps can reach of this machine, and how
};

Explanation explain(const Task& task, const Plan& plan, const Environment& environment);

// For another point of a sweep.
void add_reach(const Task& task, const Plan& plan, Explanation& explanation);

// Warnings of the arguments after -- that name a file here, which the steps will not find by that name.
Strings unseen_arguments(const Task& task, const Plan& plan);

Document plan_report(const Task& task, const Plan& plan, const Explanation& explanation);

}  // namespace molrun
