// A plan as a shell script that does the same without molrun.
#pragma once

#include "plan/plan.hpp"

namespace molrun::plan {

std::string shell_comment(const std::string& text);

std::string render_script(const Task& task, const Plan& plan);

}  // namespace molrun::plan
