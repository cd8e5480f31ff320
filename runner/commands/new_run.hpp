// From a recipe and options to a run that is ready to start. `run`, `plan`, `prepare`, `reproduce` and `job`
// share this.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "commands/settings.hpp"
#include "plan/task.hpp"

namespace molrun::commands {

// The recipe named on the command line, loaded together with its workload (the C++ code that plans its steps)
// and the class that the user is enrolled in. These decide which options the command takes.
struct ChosenRecipe {
  catalog::Recipe recipe;
  plan::WorkloadKind workload;            // empty if the recipe uses none
  std::optional<classes::Course> course;  // the user's class
};

// A callback that validates the arguments of a recipe's `analyze` step, and fails on a mistake. They are a
// command line, so cli/ supplies it.
using AnalysisCheck = std::function<void(const Strings& args, bool has_gpu)>;

// The command-line options of a new run: parameter values, settings, sweep and output folder.
struct RunOptions {
  SettingOptions settings;
  std::map<std::string, std::string> params;
  Strings operands;  // the words after the recipe's name, for a workload that interprets them itself
  Strings args;      // what followed --
  std::vector<plan::Axis> sweep;
  std::string image;  // replaces the recipe's
  std::string until;  // the step after which to pause
  std::optional<fs::path> folder;
  bool detach = false;
  bool may_lack_inputs = false;  // as for `prepare`
  Strings command_line;          // as typed after the command's name, for molrun to repeat on a compute node
  AnalysisCheck check_analysis;
};

// A run that is ready to start: its id, and its request with the inputs and the machine examined. Nothing of
// it is on disk yet.
struct NewRun {
  std::string id;
  plan::Task task;
};

// `name` is a name in the catalog, or a YAML file.
ChosenRecipe choose_recipe(const std::string& name, const plan::World& world);

// Combines the options with the settings, the class's defaults and the Slurm allocation, if molrun is in one.
plan::Request build_request(const ChosenRecipe& chosen, const RunOptions& options, const plan::World& world);

// Gives the run its id and folder, and examines what the request refers to. Writes nothing.
NewRun survey_new_run(plan::Request request, const ChosenRecipe& chosen, const RunOptions& options,
                      const plan::World& world);

}  // namespace molrun::commands
