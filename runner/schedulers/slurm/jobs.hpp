// The jobs that a run becomes, and their scripts.
#pragma once

#include <set>

#include "execution/record.hpp"
#include "plan/plan.hpp"
#include "schedulers/scheduler.hpp"

namespace molrun::schedulers {

// The steps and sweep points that are already done when a run is submitted again, so that only the remaining
// work gets jobs.
struct RemainingWork {
  int session = 1;
  std::string salt;                  // tells the jobs from those of an earlier run in the same folder
  std::set<std::string> done_steps;  // a job that has only these, and follows no other, is left out
  std::set<int> done_points;
};

// Each job is listed after the job that it waits for. Sweep points with the same resources share job arrays.
std::vector<PlannedJob> plan_jobs(const plan::Task& task, const plan::World& world,
                                  const RemainingWork& remainder = {});

// The task's request, with the constraint of the job's own points.
plan::Request request_of(const plan::Task& task, const execution::Job& job);

// The options of srun or sbatch for what a job holds.
Strings resource_options(const plan::Request& request, const execution::Job& job);

// The option that submits these points of an array.
std::string array_option(const catalog::Cluster& cluster, const execution::Job& job, std::vector<int> points);

// The start of a script: its #SBATCH lines with these options and the request's `sbatch_args`.
std::string script_head(Strings options, const plan::Request& request);

// The sbatch option that makes `job` wait for the job with this id.
std::string dependency_option(const execution::Job& job, const std::string& id);

// One script for a person to submit: the first job, which submits the others.
std::string script_for_all(const std::vector<PlannedJob>& jobs);

// The GPU hours that the jobs are billed if each runs to its time limit; without one, for each hour.
double gpu_hours(const plan::Request& request, const std::vector<PlannedJob>& jobs);

// For `molrun plan`.
report::Section jobs_section(const plan::Request& request, const std::vector<PlannedJob>& image_jobs,
                             const std::vector<PlannedJob>& jobs);

}  // namespace molrun::schedulers
