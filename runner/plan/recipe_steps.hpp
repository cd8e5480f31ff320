// Turns the steps that a recipe spells out into planned ones, by filling in their placeholders.
#pragma once

#include "plan/request.hpp"
#include "plan/workload.hpp"

namespace molrun {

Work plan_recipe_steps(const Recipe& recipe, const Request& request, const WorkContext& context);

Step plan_recipe_step(const StepSpec& spec, const Recipe& recipe, const Request& request,
                      const WorkContext& context);

// The recipe's `env`, with its placeholders filled.
Environment recipe_variables(const Recipe& recipe, const Request& request, const WorkContext& context);

}  // namespace molrun
