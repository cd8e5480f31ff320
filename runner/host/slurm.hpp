// What Slurm says of the cluster, and of the job that molrun is in.
#pragma once

#include <optional>
#include <vector>

#include "catalog/cluster.hpp"

namespace molrun::host {

// The Slurm job that molrun is running in, and the resources that the job was given.
struct Allocation {
  std::string scheduler;  // the scheduler that made the allocation
  std::string job;
  int nodes = 1;
  int cpus = 0;  // these two are of this node
  int gpus = 0;
  std::optional<int> requested_cpus;  // an exclusive job holds more than it asked for
  bool on_node = false;               // salloc's shell is usually still on the login node
};

std::optional<Allocation> allocation_of(const Environment& environment);

// The command that starts a step of the job with this many GPUs on each of its nodes. Left to itself, srun
// repeats the job's request, which may be less than an exclusive job holds, or more than one node has.
Strings srun_with_gpus(int gpus);

// The GPUs of a job, on its first node. An exclusive job holds all of the node's, whatever it asked for.
struct JobGpus {
  std::optional<int> requested;
  int held = 0;
};

// Asks the controller. The result is empty if there is no answer.
std::optional<JobGpus> ask_job_gpus(const Allocation& allocation, const Environment& environment);
JobGpus parse_job_gpus(const std::string& scontrol_output);

// Whether Slurm's commands are installed and have a configuration. Without one they would search the network.
bool has_slurm(const Environment& environment);

// A group of identical nodes in a Slurm partition, with their CPUs, GPUs and features: one line of sinfo.
struct NodeGroup {
  std::string partition;
  bool is_default = false;
  std::string host;
  int cpus = 0;
  int gpus = 0;
  std::string gpu_type;
  Strings features;
  int megabytes = 0;
  bool is_usable = true;  // false if it is down or drained, or its partition is
};

// Empty if the controller does not answer.
std::vector<NodeGroup> ask_sinfo(const Environment& environment, int most_seconds = 60);
std::vector<NodeGroup> parse_sinfo(const std::string& text);

// The groups in the listed partitions, or else in the default partition.
std::vector<NodeGroup> in_partition(std::vector<NodeGroup> groups, const std::string& partitions);

// The names of their partitions, each once.
Strings partitions_of(const std::vector<NodeGroup>& groups);

// What a job gets in a partition if it asks for nothing, and the most that it may ask for. A field that is 0
// is not set, or means no limit.
struct PartitionLimits {
  std::int64_t default_minutes = 0;
  std::int64_t most_minutes = 0;
  int default_megabytes_per_cpu = 0;
  int default_megabytes_per_node = 0;
  int most_megabytes_per_cpu = 0;
  int most_megabytes_per_node = 0;
  bool has_default_per_gpu = false;  // of memory
};

PartitionLimits ask_limits(const std::string& partition);

// The texts are from `scontrol show partition` and `scontrol show config`.
PartitionLimits parse_limits(const std::string& partition, const std::string& config);

// The cluster's limit on the size of a job array; 0 if the controller does not answer.
int ask_max_array(const Environment& environment);

}  // namespace molrun::host
