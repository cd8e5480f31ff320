// What the user asked for.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "catalog/recipe.hpp"
#include "catalog/site.hpp"
#include "plan/target.hpp"
#include "support/error.hpp"
#include "support/value.hpp"

namespace molrun::plan {

// One dimension of a sweep: what is varied, and the values to try. It is either one --sweep option (a
// parameter, or gpus, cpus, nodes, node, image or constraint), or a batch of predictions, named "target".
struct Axis {
  std::string name;
  Strings values;
  std::vector<Targets> targets;  // in a batch of predictions, those of each value
  bool are_replicas = false;     // its points repeat one simulation, so they share the GPUs and are averaged
  // For an axis of nodes: why some are not among the values, and the GPUs and CPUs of those that are.
  std::map<std::string, std::string> left_out;
  std::map<std::string, std::pair<int, int>> sizes;
};

// A run's results and set-up, in the form in which two runs are compared. `molrun reproduce` stores those of
// the original in the new run's request.
struct OriginalRun {
  std::string id;
  Values metrics;
  std::map<std::string, std::string> setting;  // hardware, software, parameters and inputs
  std::map<std::string, std::string> outputs;  // their digests
};

// The rules of a taught class that apply to a student's run: its limits, and where to hand in
// the results. They are copied from the instructor's file.
struct Enrolment {
  std::string course;  // empty for anyone else
  fs::path hand_in;
  std::optional<int> most_gpus;
  std::int64_t most_minutes = 0;
  std::optional<int> most_cpus;
  std::int64_t most_bytes = 0;  // of memory
  Strings defaulted;            // the parameters that the class has set, and not the student
  double spent_seconds = 0;     // of its time, by the earlier points of a sweep; not stored
};

// "500 MiB", "8.0 GiB"
inline std::string describe_memory(std::int64_t bytes) {
  return bytes < (1 << 30) ? std::to_string(bytes >> 20) + " MiB" : gibibytes(bytes);
}

// The result of comparing a site's profile and a request with what Slurm reports of the cluster.
struct ClusterFindings {
  std::vector<Problem> problems;  // Slurm would refuse the jobs
  std::vector<Problem> warnings;
  Strings notes;  // the defaults that molrun has chosen
};

// The description of the machines or cluster that a run uses, with their datasets and images. It is copied
// from the site's profile and the user's configuration.
struct SiteSettings {
  std::string name;
  fs::path file;
  std::string gpu;  // these two describe the machines, for planning elsewhere
  std::string rocm;
  fs::path leases;
  std::map<std::string, fs::path> datasets;
  catalog::Cluster cluster;
  std::map<std::string, std::string> images;               // replacements for the catalog's images
  std::map<std::string, catalog::HostSetup> environments;  // the same, for steps that run without a container

  // These are not stored.
  std::string partition;  // the profile's own
  Strings partitions;     // the profile's patterns
  ClusterFindings findings;
};

// The folders in which runs, images, datasets and caches are kept, and whose files there are trusted.
struct StorageSettings {
  fs::path folder;       // for the user's large files; empty to keep them in the home folder
  fs::path store;        // for the images and datasets of all users
  Strings trusted;       // the users whose files in the store are used
  Strings shared;        // folders that all nodes see
  fs::path class_store;  // a class's store, which also holds its caches
};

// The command line that began a run. A job's script repeats it.
struct CommandLine {
  Strings args;  // after `molrun run`
  fs::path directory;
};

// The full specification of a run: its recipe, parameters, software and hardware, merged from the command
// line and the settings. execution/schema/ has its stored form.
struct Request {
  // What to run.
  fs::path recipe;
  std::map<std::string, std::string> params;  // as typed, except that paths are absolute
  Strings args;                               // what followed --
  Targets targets;                            // for a prediction
  std::vector<Axis> sweep;
  std::string until;                      // the step after which to pause
  std::optional<double> extended_length;  // in ns: the total to which `molrun extend` has lengthened it

  // With what software.
  std::string runtime;
  std::string scheduler;
  std::string image;
  std::string rocm;
  fs::path venv;
  std::string conda;  // the name or folder of a conda environment
  Strings modules;
  std::vector<catalog::Mount> binds;
  Environment env;
  Strings secrets;  // the names of variables that steps get from molrun's own environment
  // The variants that the catalog preferred when the run began, so that a later one does not replace them.
  std::optional<Strings> preferred_variants;
  // By parameter, the folders of data that a workload found when the run began, for the same reason.
  std::map<std::string, std::vector<fs::path>> found_folders;
  Strings commands;  // see commands_of; they are not stored

  // On what hardware.
  std::optional<int> cpus;  // these two are for each node
  std::optional<int> gpus;
  std::optional<int> nodes;
  bool all_gpus = false;     // --gpus all; the survey puts the number in `gpus`
  std::vector<int> gpu_ids;  // the only GPUs that the run may take, as `molrun gpus` numbers them
  bool allow_busy_gpus = false;
  catalog::JobOptions slurm;
  SiteSettings site;
  StorageSettings storage;

  // How the run came about.
  CommandLine command_line;
  fs::path parent;  // for a child run, the folder of the run that it is part of
  // For a step that is a recipe: a digest of all in its parent that the step depends on, apart from the files
  // that it gets as parameters. When it changes, the whole child is redone.
  std::string upstream;
  Environment inherited_env;  // from the `env` of the recipes above it; its own recipe's variables win
  Strings pending_params;  // in a preview of a child run, files that its parent has yet to write; not stored
  bool awaits_results = false;  // in such a preview, its steps depend on results yet to come; not stored
  std::optional<OriginalRun> original;
  Enrolment enrolment;
  Strings swept_sizes;  // for a point of a sweep: those of gpus, cpus and nodes that differ among its points
};

// The scheduler that runs steps at once, on this machine. All others have a queue of jobs.
inline constexpr const char* local_scheduler = "local";

inline bool uses_queue(const Request& request) {
  return !is_one_of(request.scheduler, {"", local_scheduler});
}

// Those of the request itself, or of all its points.
std::vector<const Target*> all_targets(const Request& request);

// Whether the user has said how many GPUs the run has.
inline bool names_gpus(const Request& request) { return request.gpus || request.all_gpus; }

// Whether it has to be submitted, so that the machine that will run it is not this one.
bool is_remote(const Request& request, const Environment& environment);

inline fs::path cache_folder(const Request& request) { return request.storage.folder / "molrun/cache"; }

// Where the user's runs and images go.
fs::path data_folder(const Request& request, const Environment& environment);

// These fill in what the request leaves open.
void apply_settings(Request& request, const catalog::Settings& settings);
void apply_site(Request& request, const catalog::Site& site);

// Checks the request's parameters against the recipe, and adds the defaults. Paths become absolute, unless
// they are one of `datasets` and no file.
void complete_params(Request& request, const catalog::Recipe& recipe, const Strings& datasets);

Values typed_params(const Request& request, const catalog::Recipe& recipe);

// The same, with the folders that a workload has found for parameters that were not given.
Values params_to_show(const Request& request, const catalog::Recipe& recipe);

}  // namespace molrun::plan
