// A plan as a shell script that does the same without molrun.
#pragma once

#include "plan/plan.hpp"

namespace molrun {

std::string render_script(const Task& task, const Plan& plan);

}  // namespace molrun
