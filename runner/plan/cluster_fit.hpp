// Checking on the login node that a request fits the cluster's compute nodes.
#pragma once

#include "host/machine.hpp"
#include "plan/request.hpp"
#include "support/error.hpp"

namespace molrun::plan {

// The features by which a job asks for partitioned GPUs, with the number of partitions of a card.
const std::map<std::string, int>& partition_modes();

// The GPUs that Slurm counts on a node that meets the request's constraint; 0 if that is unknown.
int gpus_on_node(const Request& request);

// Fails if the request asks for more than any node has.
void require_possible(const Request& request);

// The part of a compute node that the request's jobs get.
host::Machine compute_node(const Request& request);

// The number of GPUs that a job is billed for, even if it uses fewer.
int billed_gpus(const Request& request, int used, int cpus);

// What keeps the request from being submitted on this machine.
std::vector<Problem> submission_problems(const Request& request, const Environment& environment);

// The problem if the compute nodes cannot see the path. `root` is where proc/ is.
std::optional<Problem> why_unseen(const fs::path& path, const std::string& fix, const Request& request,
                                  const fs::path& root);

}  // namespace molrun::plan
