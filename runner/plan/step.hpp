// A step as planned: one command, with all that running and judging it takes.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "catalog/recipe.hpp"
#include "catalog/site.hpp"
#include "support/command.hpp"

namespace molrun::plan {

// A rule for extracting a metric (a named result) from a step's log or file. The pattern's last match counts.
struct MetricRule {
  std::string name;
  Pattern pattern;
  fs::path file;  // empty for the step's log
  bool is_text = false;
};

// Names a file of tab-separated values that a step writes, to be shown as a table in the run's report.
struct TableRule {
  std::string title;
  fs::path file;
};

// A rule for reading a step's progress: the pattern finds in the log how much of `total` is done.
struct ProgressRule {
  Pattern pattern;
  double total = 0;
  double later = 0;  // how much of the same work the run's later steps have, for the time that is left
};

// The metrics of a step with `threads` that ran for long enough to tell. They describe the machine, and are
// no result.
inline constexpr const char* other_load_metric = "other_load_cpus";
inline constexpr const char* cpus_shared_metric = "cpus_shared";

// A planned step's call of another recipe: which recipe, with which parameters and inputs. That recipe runs
// as a child run, in a folder of the step's name.
struct RecipeCall {
  std::size_t recipe = 0;  // its place in the `children` of the run's recipe
  std::map<std::string, std::string> params;
  Strings inputs;         // what would follow the recipe's name on the command line
  bool has_gpus = false;  // the step states its number of GPUs
};

// The checkpoint file from which an interrupted step resumes, its backup, and a test for damage.
struct Checkpoint {
  fs::path file;                                  // empty if the step has none
  fs::path backup;                                // an older one, for when that file is damaged
  std::function<bool(const fs::path&)> is_whole;  // empty if that cannot be told

  // If it is not empty and is false for the metrics of a step that has succeeded, the step resumes.
  std::function<bool(const Values&)> is_far_enough;
};

// One step of a plan, ready to run: its command, dependencies, resources and expected outputs. Paths are
// relative to the run folder, where the step runs.
struct Step {
  std::string name;
  std::string summary;
  Command command;                 // as it runs inside the container
  Environment recipe_env;          // for a workload's step or a child run; the command's own variables win
  bool is_analysis = false;        // molrun runs it itself, on the host; see make_analysis
  std::optional<RecipeCall> call;  // with one, the command only shows what the child run does
  std::string image;               // if it is not the run's
  Strings needs;
  Strings inputs;            // the names of the inputs that it reads
  bool is_timing = false;    // its result holds only for the processor that it ran on
  bool fills_cache = false;  // `molrun prepare` runs the steps up to it
  bool may_fail = false;     // the run goes on, and the step's result has no metrics
  // It tests the machine as it is now. So it is never reused, and the run goes on however it fails.
  bool is_check = false;
  int time_limit_seconds = 0;  // after which it is stopped and has failed; 0 for none
  int cpus = 0;                // kept free of other steps and runs; 0 keeps none
  int threads = 0;  // how many it keeps busy on each node; with these, other load on its CPUs is measured
  bool uses_run_cpus = false;  // its command names {{run.cpus}}, whether or not it keeps them free
  bool is_brief = false;   // too short to be worth a job of its own, so it runs in the job that has the GPUs
  std::string cpus_asked;  // as the recipe has it, whatever the machine
  int gpus = 0;            // on each node
  std::vector<int> gpu_indices;  // if it needs particular GPUs, their Gpu::index
  int nodes = 1;
  int ranks = 1;  // the copies of the command on each node
  bool mpi = false;
  bool network = false;
  // Its log starts with lines "version of NAME: X", which become metrics NAME_version.
  bool logs_versions = false;
  double grace_seconds = catalog::default_grace_seconds;  // from SIGTERM to SIGKILL
  std::map<fs::path, std::string> files;                  // written for the step before it starts
  std::vector<catalog::Mount> mounts;  // besides the run's; a writable folder is made if need be
  std::vector<fs::path> outputs;
  std::vector<MetricRule> metrics;
  std::vector<TableRule> tables;
  std::optional<ProgressRule> progress;

  Checkpoint checkpoint;  // under Slurm, its job is queued again for as long as that advances

  // If not empty, a resume compares this, and not the command and the resources, to see whether the step has
  // changed. So a step can resume with other threads on another node.
  Strings definition;

  // For metrics that no pattern can read. It is given the run folder, and fails if there is no result.
  std::function<Values(const fs::path&)> read_result;

  // A deferred step waits for a fact. Its command is a guess, or still has placeholders in it.
  std::string waits_for;
  bool has_placeholders = false;
};

inline bool is_deferred(const Step& step) { return !step.waits_for.empty(); }

// Turns the step's command into the arguments of `molrun analyze`. The results go to a folder of the step's
// name, and their summary into the run's metrics and report.
inline void make_analysis(Step& step) {
  Strings& argv = step.command.argv;
  argv.insert(argv.begin(), {"molrun", "analyze"});
  append(argv, {"--out", step.name});
  step.is_analysis = true;
  step.outputs.emplace_back(step.name);
}

inline fs::path log_of(const std::string& step) { return fs::path("logs") / (step + ".log"); }

}  // namespace molrun::plan
