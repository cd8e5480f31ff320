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
  bool on_node = false;  // salloc's shell is usually still on the login node
};

std::optional<Allocation> allocation_of(const Environment& environment);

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
};

// Empty if the controller does not answer.
std::vector<NodeGroup> ask_sinfo(const Environment& environment);
std::vector<NodeGroup> parse_sinfo(const std::string& text);

// The groups in the listed partitions, or else in the default partition.
std::vector<NodeGroup> in_partition(std::vector<NodeGroup> groups, const std::string& partitions);

// The cluster's limit on the size of a job array; 0 if the controller does not answer.
int ask_max_array(const Environment& environment);

}  // namespace molrun::host
