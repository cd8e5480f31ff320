// Reading one step of a recipe, and checking all that it refers to against the part of the recipe above it.
#pragma once

#include "catalog/recipe.hpp"
#include "catalog/yaml.hpp"

namespace molrun::catalog {

// A callback that loads the recipe which a step calls, given the names of that recipe and of the step.
using LoadChildRecipe = std::function<Recipe(const std::string& recipe, const std::string& step)>;

// A step that is a recipe is added to the caller's `children`, and may add to its `files`.
StepSpec read_step(const Yaml& node, Recipe& so_far, const LoadChildRecipe& load_child);

// Fails on a placeholder that the recipe so far does not define.
Template read_checked_template(const Yaml& node, const Recipe& so_far);

// Adds a path that is relative to the recipe's folder, unless `files` has it.
void add_recipe_file(Recipe& recipe, const fs::path& file);

}  // namespace molrun::catalog
