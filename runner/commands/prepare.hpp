// molrun prepare
#pragma once

#include "commands/new_run.hpp"
#include "report/document.hpp"

namespace molrun::commands {

// Gets the recipe's image or environment and its datasets, and fills its caches. Unless `agreed`, it asks
// before a large download. Returns a row for each thing that is ready: its kind, its name and its place.
Table prepare_recipe(ChosenRecipe chosen, RunOptions options, bool agreed, const plan::World& world);

}  // namespace molrun::commands
