// What a site's profile, or the user, says about Slurm. docs/reference/settings.md describes the keys.
#pragma once

#include <string>

#include "support/command.hpp"

namespace molrun::catalog {

class Yaml;  // a node of a YAML document; see yaml.hpp

// The Slurm options of a job, other than its GPUs, CPUs and nodes.
struct JobOptions {
  std::map<std::string, std::string> values;  // by JobOption::name
  bool exclusive = false;
  Strings sbatch_args;  // passed to sbatch unchanged
};

// Describes one Slurm option that molrun has its own option and YAML key for, such as --time.
struct JobOption {
  std::string name;  // molrun's name for it
  std::string sbatch_name;
  std::string value;  // what the help calls its value
  std::string help;
};

const std::vector<JobOption>& job_options();

// These two fail unless the text is valid and safe to write in an #SBATCH line.
void set_job_option(JobOptions& options, const std::string& name, const std::string& text);
void add_sbatch_arg(JobOptions& options, const std::string& text);

// Adds the defaults for the options that are not set.
void fill_in(JobOptions& options, const JobOptions& defaults);

// Reads Slurm's forms of a duration, and 90m, 2h or 1d. Like Slurm, it rounds up to minutes.
std::optional<std::int64_t> parse_minutes(const std::string& text);

// Whether the options say how much memory a job has, in any of Slurm's ways.
bool sets_memory(const JobOptions& options);

// The job's time limit, if one is set.
std::optional<std::int64_t> minutes_of(const JobOptions& options);

// The network between a cluster's nodes, and what a step needs to use it.
struct Interconnect {
  Strings devices;  // its device files
  Environment env;
  std::string mpi;  // for srun's --mpi
};

// A Slurm cluster's nodes and limits. A field that is 0 or empty is unknown, or means no limit.
struct Cluster {
  int gpus_per_node = 0;
  int cpus_per_node = 0;
  int cpus_per_gpu = 0;         // the most that a job may have
  bool needs_gpu = false;       // the cluster refuses jobs that ask for no GPU
  std::string account_pattern;  // that account names have to match
  Strings features;             // the values that --constraint accepts
  int max_array = 0;            // the most tasks in a job array
  int max_running = 0;          // the most tasks of one array that run at once
  Strings modules;              // that each job loads
  bool purge_modules = false;
  Interconnect interconnect;
  std::string module_setup;  // a script that puts the site's modules on MODULEPATH
  std::string conda_module;  // the module that has conda
  std::string scratch;       // a folder on each node's own disk, perhaps with $USER
  bool network = true;       // whether the nodes reach registries and package servers

  // These come from Slurm, and never from a profile.
  std::map<std::string, int> gpus_in_mode;  // of a node, by the feature that splits its cards, such as cpx
  int megabytes_per_cpu = 0;                // what a job asks for, if Slurm's default is too little
};

JobOptions read_job_options(const Yaml& node);
Cluster read_cluster(const Yaml& node);

}  // namespace molrun::catalog
