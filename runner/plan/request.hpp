// What the user asked for.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "catalog/recipe.hpp"
#include "catalog/site.hpp"
#include "support/value.hpp"

namespace molrun {

// One --sweep: a parameter, or gpus, cpus, nodes, image or constraint, and its values.
struct Axis {
  std::string name;
  Strings values;
  Strings items;  // in a batch, one for each value
};

// What a reproduction keeps of the run that it repeats.
struct OriginalRun {
  std::string id;
  Values metrics;
  std::map<std::string, std::string> setting;  // hardware, software, parameters and inputs
  std::map<std::string, std::string> outputs;  // their digests
};

// What a student's run keeps of the class's file.
struct Enrolment {
  std::string course;  // empty for anyone else
  fs::path hand_in;
  std::optional<int> most_gpus;
  std::int64_t most_minutes = 0;
  Strings defaulted;  // the parameters that the class has set, and not the student
};

struct Request {
  fs::path recipe;
  std::map<std::string, std::string> params;  // as typed, except that paths are absolute
  Strings args;                               // what followed --
  std::string item;                           // what a workload has made of its operands
  std::string site;
  std::string runtime;
  std::string scheduler;
  std::string image;
  std::optional<int> cpus;  // these two are for each node
  std::optional<int> gpus;
  std::optional<int> nodes;
  bool allow_busy_gpus = false;
  std::string rocm;
  fs::path venv;
  std::vector<Mount> binds;
  Environment env;
  Strings secrets;    // the names of variables that steps get from molrun's own environment
  std::string until;  // the step after which to pause
  JobOptions slurm;
  std::vector<Axis> sweep;
  fs::path parent;       // the folder of the sweep that this is a point of
  Strings command_line;  // as typed after `molrun run`, for a job's script
  fs::path directory;    // where it was typed
  std::optional<OriginalRun> original;

  // The variants that the catalog preferred when the run began, so that a later one does not replace them.
  std::optional<Strings> preferred_variants;
  Strings commands;  // see commands_of; they are not recorded

  // The rest is from the site's profile and the user's configuration.
  std::map<std::string, std::string> images;
  std::map<std::string, HostSetup> environments;
  std::string site_gpu;
  std::string site_rocm;
  fs::path leases;
  fs::path site_file;
  std::map<std::string, fs::path> datasets;
  Cluster cluster;
  fs::path storage;  // for the user's large things; empty to keep them in the home folder
  fs::path store;
  Strings trusted;
  Strings shared;
  fs::path class_store;  // it has the class's caches too
  Enrolment enrolment;
};

// Whether it has to be submitted, so that the machine that will run it is not this one.
bool is_remote(const Request& request, const Environment& environment);

inline fs::path cache_folder(const Request& request) { return request.storage / "molrun/cache"; }

// Where the user's runs and images go.
fs::path data_folder(const Request& request, const Environment& environment);

// These fill in what the request leaves open.
void apply_settings(Request& request, const Settings& settings);
void apply_site(Request& request, const Site& site);

// Checks the request's parameters against the recipe, and adds the defaults. Paths become absolute, unless
// they are one of `datasets` and no file.
void complete_params(Request& request, const Recipe& recipe, const Strings& datasets);

Values typed_params(const Request& request, const Recipe& recipe);

}  // namespace molrun
