// Comparing a site's profile with what Slurm reports of the cluster. `plan`, `run` and `doctor` share this.
#pragma once

#include "host/slurm.hpp"
#include "plan/request.hpp"

namespace molrun::plan {

// Asks Slurm, waiting for a controller that is away, and then calls the two functions below. It does nothing
// on a machine without Slurm.
void learn_cluster(Request& request, const Environment& environment);

// Fills in what the profile leaves open about the nodes, and corrects what is wrong. Each difference goes
// into the site's `findings`. Returns the nodes of the request's partitions.
std::vector<host::NodeGroup> fit_to_nodes(Request& request, const std::vector<host::NodeGroup>& all);

// Asks for time and memory if the user has not, and the partition's defaults would soon end the job.
void fit_to_limits(Request& request, const std::vector<host::NodeGroup>& nodes,
                   const host::PartitionLimits& limits, const Environment& environment);

}  // namespace molrun::plan
