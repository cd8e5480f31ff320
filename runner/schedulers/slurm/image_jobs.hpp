// The jobs that get an image, or make a Python environment, on a node's scratch disk. A login node has no
// room for that. Such a job belongs to no run: all of a user's runs that need the image wait for the same
// one.
#pragma once

#include "schedulers/scheduler.hpp"
#include "schedulers/slurm/client.hpp"

namespace molrun::schedulers {

// The job that would get this software. Nothing if the software is there, or has to be made on this machine.
std::optional<PlannedJob> plan_image_job(const plan::ExecutionEnvironment& execution,
                                         const plan::Request& request);

// Submits that job, unless it is in the queue already. For nodes without a network, it first downloads the
// image here, with the output in `log`.
std::optional<execution::Job> start_image_job(const plan::ExecutionEnvironment& execution,
                                              const plan::Request& request, const plan::World& world,
                                              const fs::path& log);

// Brings the job's state up to date, and returns why it has not got the image, if it has ended without.
std::optional<Problem> failure_of_image_job(execution::Job& job, Queue& queue);

// Cancels those of the jobs that no other job waits for.
void release_image_jobs(const std::vector<execution::Job>& jobs);

// What such a job does on its node. `folder` is the job's own. Returns the exit code.
int get_image_on_node(const fs::path& folder, const plan::World& world);

}  // namespace molrun::schedulers
