// A recipe says what to do. docs/reference/recipe-format.md describes its YAML.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "catalog/param.hpp"
#include "catalog/template.hpp"
#include "support/files.hpp"
#include "support/pattern.hpp"

namespace molrun::catalog {

inline constexpr int recipe_format = 1;
inline constexpr int most_gpus = 4096;
inline constexpr double default_grace_seconds = 60;

// A recipe's rule for extracting a metric (a named result) from a step's log or file by regular expression.
struct MetricSpec {
  std::string name;
  Pattern pattern;
  std::optional<Template> file;  // the step's own log if there is none
  bool is_text = false;
};

// A recipe's rule for reading a step's progress: a pattern for the count in its log, and the count at 100%.
struct ProgressSpec {
  Pattern pattern;
  Template total;
};

// A step that runs another recipe, as written in YAML: which recipe, with which parameters and inputs.
struct RecipeCallSpec {
  std::size_t recipe = 0;                // its place in the caller's `children`
  std::map<std::string, Template> with;  // parameters
  std::vector<Template> inputs;          // what would follow the recipe's name on the command line
};

// One step of a recipe as written in YAML: its command, resources and outputs, with placeholders unfilled.
struct StepSpec {
  std::string name;
  std::string place;  // file and line
  std::string summary;
  std::string when;  // names of parameters
  std::string unless;
  Strings needs;  // earlier steps, whether the recipe names them or implies them
  std::vector<Template> run;
  bool is_analysis = false;            // `run` has the arguments of molrun analyze
  std::optional<RecipeCallSpec> call;  // instead of `run`
  std::string image;                   // if it is not the recipe's
  std::map<std::string, Template> env;
  std::optional<Template> cpus;
  std::optional<Template> gpus;
  std::optional<Template> nodes;
  std::optional<Template> ranks;
  bool mpi = false;
  Template network;
  double grace_seconds = default_grace_seconds;
  std::optional<Template> checkpoint;
  std::vector<Template> outputs;
  std::vector<MetricSpec> metrics;
  std::vector<std::pair<std::string, Template>> tables;  // title and file
  std::optional<ProgressSpec> progress;
};

// A workflow definition, parsed from its YAML file: its parameters, its container image and its steps.
struct Recipe {
  fs::path source;
  std::string text;
  std::string name;
  std::string summary;
  std::string image;
  std::string uses;         // a workload, which plans what YAML cannot say
  int gpus = 0;             // unless the user asks for another number
  bool all_gpus = false;    // it asks for all that there are; `gpus` is then 1
  bool takes_args = false;  // a step uses {{run.args}}
  std::optional<Template> headline;
  Strings examples;
  std::vector<fs::path> files;  // relative to the recipe's folder
  std::vector<Param> params;
  std::map<std::string, Template> env;  // for every step, a workload's too
  std::vector<StepSpec> steps;
  std::map<std::string, std::size_t> step_places;  // in `steps`, by name
  std::map<std::string, Template> outputs;         // files of the run that other runs can take by name
  std::vector<Recipe> children;                    // the recipes that its steps run
};

// Null if the recipe has no step of that name.
inline const StepSpec* find_step(const Recipe& recipe, const std::string& name) {
  return recipe.step_places.contains(name) ? &recipe.steps[recipe.step_places.at(name)] : nullptr;
}

// The placeholders that are not parameters.
namespace placeholder {
inline constexpr const char* run_dir = "run.dir";
inline constexpr const char* run_cpus = "run.cpus";
inline constexpr const char* run_gpus = "run.gpus";
inline constexpr const char* run_nodes = "run.nodes";
inline constexpr const char* run_args = "run.args";
inline constexpr const char* recipe_dir = "recipe.dir";
inline constexpr std::string_view metric_prefix = "steps.";  // steps.STEP.METRIC
}  // namespace placeholder

// A parsed placeholder that refers to an earlier step's result: steps.STEP.METRIC or steps.STEP.outputs.NAME.
struct StepReference {
  std::string step;
  std::string name;
  bool is_output = false;
};

std::optional<StepReference> parse_step_reference(const std::string& name);

// Beside a run's copy of its recipe, the folder with the copy of the recipe that this step runs.
inline fs::path child_recipe_folder(const fs::path& folder, const std::string& step) {
  return folder / ".steps" / step;
}

inline constexpr const char* child_recipe_file = "recipe.yaml";  // the name of that copy

// A callback that finds the YAML file of a recipe by its name. `folder` is that of the calling recipe.
using RecipeFinder = std::function<fs::path(const std::string& name, const fs::path& folder)>;

// Also loads the recipes that its steps run. A run's copy of a recipe needs no finder for those.
Recipe load_recipe(const fs::path& file, const RecipeFinder& find_recipe = {});

}  // namespace molrun::catalog
