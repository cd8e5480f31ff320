// Handing a run to Slurm. Nothing has to stay running on the login node afterwards.
#pragma once

#include "runs/sessions.hpp"

namespace molrun::schedulers {

// Asks Slurm before any image is fetched, and fails if it would refuse a job.
void test_jobs(const plan::Task& task, const plan::World& world);

// Submits the jobs that get the software and those that remain to be done, and leaves the run queued.
void submit(plan::Task& task, execution::Session& session, const plan::World& world);

// For a script that a person has submitted: makes the run that its jobs then find. The task is as the login
// node would have it.
void adopt_script(const std::string& id, const plan::Task& task, const plan::World& world);

}  // namespace molrun::schedulers
