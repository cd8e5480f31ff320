// Turns the steps that a recipe spells out into planned ones, by filling in their placeholders.
#pragma once

#include "plan/request.hpp"
#include "plan/workload.hpp"

namespace molrun {

Work plan_recipe_steps(const Recipe& recipe, const Request& request, const WorkContext& context);

}  // namespace molrun
