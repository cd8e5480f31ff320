// What a site's profile, or the user, says about Slurm. docs/slurm.md describes the keys.
#pragma once

#include <string>

#include "support/command.hpp"

namespace molrun {

class Yaml;

// What a job asks for besides GPUs, CPUs and nodes, by the name of sbatch's option.
struct JobOptions {
  std::map<std::string, std::string> values;
  bool exclusive = false;
  Strings sbatch_args;
};

struct JobOption {
  std::string name;  // molrun's
  std::string sbatch_name;
  std::string value;
  std::string help;
};

const std::vector<JobOption>& job_options();

// These fail unless the text can stand in an #SBATCH line.
void set_job_option(JobOptions& options, const std::string& name, const std::string& text);
void add_sbatch_arg(JobOptions& options, const std::string& text);

// Fills in what `options` leaves open.
void fill_in(JobOptions& options, const JobOptions& defaults);

// Of the option time, if it is set.
std::optional<std::int64_t> minutes_of(const JobOptions& options);

// How steps on several nodes reach each other.
struct Interconnect {
  Strings devices;
  Environment env;
  std::string mpi;  // for srun's --mpi
};

// What is 0 or empty is unknown, or has no limit.
struct Cluster {
  int gpus_per_node = 0;
  int cpus_per_node = 0;
  int cpus_per_gpu = 0;    // the most that a job may have
  bool needs_gpu = false;  // it takes no job without one
  std::string account_pattern;
  Strings features;
  int max_array = 0;
  int max_running = 0;  // of one array's tasks
  Strings modules;
  bool purge_modules = false;
  Interconnect interconnect;
};

JobOptions read_job_options(const Yaml& node);
Cluster read_cluster(const Yaml& node);

}  // namespace molrun
