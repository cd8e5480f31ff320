// A plan as `molrun plan` presents it: the steps, the reasons, and what stands in the way.
#pragma once

#include "plan/plan.hpp"

namespace molrun {

struct Explanation {
  std::optional<std::string> image_id;  // if the image is known to be here
  Strings notes;
  Strings warnings;
  std::vector<Problem> problems;
};

Explanation explain(const Task& task, const Plan& plan, const Environment& environment);

Document plan_report(const Task& task, const Plan& plan, const Explanation& explanation);

}  // namespace molrun
