// molrun prepare
#pragma once

#include "commands/new_run.hpp"
#include "report/document.hpp"
#include "store/datasets.hpp"

namespace molrun::commands {

// Gets the recipe's image or environment and its datasets, and fills its caches. Without consent, it asks
// before a large download. Returns a row for each thing that is ready: its kind, its name and its place.
Table prepare_recipe(ChosenRecipe chosen, RunOptions options, store::Consent consent,
                     const plan::World& world);

}  // namespace molrun::commands
