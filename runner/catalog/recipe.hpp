// A recipe says what to do. docs/recipes.md describes its YAML.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "catalog/param.hpp"
#include "catalog/template.hpp"
#include "support/files.hpp"
#include "support/pattern.hpp"

namespace molrun {

inline constexpr int recipe_format = 1;
inline constexpr int most_gpus = 4096;
inline constexpr double default_grace_seconds = 60;

struct MetricSpec {
  std::string name;
  Pattern pattern;
  std::optional<Template> file;  // the step's own log if there is none
  bool is_text = false;
};

struct ProgressSpec {
  Pattern pattern;
  Template total;
};

struct StepSpec {
  std::string name;
  std::string place;  // file and line
  std::string summary;
  std::string when;  // names of parameters
  std::string unless;
  Strings needs;  // earlier steps, whether the recipe names them or implies them
  std::vector<Template> run;
  bool is_analysis = false;  // `run` has the arguments of molrun analyze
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

struct Recipe {
  fs::path source;
  std::string text;
  std::string name;
  std::string summary;
  std::string image;
  std::string uses;         // a workload, which plans what YAML cannot say
  int gpus = 0;             // unless the user asks for another number
  bool takes_args = false;  // a step uses {{run.args}}
  std::optional<Template> headline;
  Strings examples;
  std::vector<fs::path> files;  // relative to the recipe's folder
  std::vector<Param> params;
  std::map<std::string, Template> env;  // for every step, a workload's too
  std::vector<StepSpec> steps;
};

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

Recipe load_recipe(const fs::path& file);

}  // namespace molrun
