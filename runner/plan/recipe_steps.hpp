// Turns the steps that a recipe spells out into planned ones, by filling in their placeholders.
#pragma once

#include "plan/request.hpp"
#include "plan/workload.hpp"

namespace molrun::plan {

Work plan_recipe_steps(const catalog::Recipe& recipe, const Request& request, const WorkContext& context);

Step plan_recipe_step(const catalog::StepSpec& spec, const catalog::Recipe& recipe, const Request& request,
                      const WorkContext& context);

// The recipe's `env`, with its placeholders filled.
Environment recipe_variables(const catalog::Recipe& recipe, const Request& request,
                             const WorkContext& context);

}  // namespace molrun::plan
