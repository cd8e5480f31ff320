// molrun run
#pragma once

#include <variant>

#include "commands/new_run.hpp"
#include "commands/on_node.hpp"
#include "commands/plan.hpp"
#include "runs/sessions.hpp"

namespace molrun::commands {

// The result of run, resume or reproduce: the run's outcome, its plan if only that was asked for, or the exit
// code of the molrun that took over on a compute node.
using RunResult = std::variant<runs::Outcome, RunPreview, RanOnNode>;

RunResult run_recipe(const ChosenRecipe& chosen, const RunOptions& options, const plan::World& world);

}  // namespace molrun::commands
