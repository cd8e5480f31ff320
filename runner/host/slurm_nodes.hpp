// The nodes of a Slurm cluster one by one, with their states.
#pragma once

#include <vector>

#include "support/command.hpp"

namespace molrun::host {

// One compute node, as sinfo describes it.
struct ClusterNode {
  std::string name;
  std::string state;   // such as idle, mixed, drained, or down* for one that does not respond
  std::string reason;  // the administrator's, for a node that is down or drained
  int cpus = 0;
  int gpus = 0;
};

// The nodes of the listed partitions, or else of the default partition. Each is named once.
std::vector<ClusterNode> ask_nodes(const std::string& partitions, const Environment& environment);
std::vector<ClusterNode> parse_nodes(const std::string& text, const std::string& partitions);

// Whether Slurm would start a job on it once it is free. A node that is powered down is woken for one.
bool takes_jobs(const ClusterNode& node);

// Whether a reservation holds it now, so that only that reservation's jobs start on it.
bool is_reserved(const ClusterNode& node);

Strings ask_reserved_nodes(const std::string& reservation);

// "n[1-2],m" to n1, n2 and m.
Strings expand_node_list(const std::string& list);

}  // namespace molrun::host
