// The jobs that a run becomes, and their scripts.
#pragma once

#include <set>

#include "execution/record.hpp"
#include "plan/plan.hpp"
#include "schedulers/scheduler.hpp"

namespace molrun::schedulers {

// What a submission may leave out, because an earlier session has done it.
struct RemainingWork {
  int session = 1;
  std::string salt;                  // tells the jobs from those of an earlier run in the same folder
  std::set<std::string> done_steps;  // a job that has only these, and follows no other, is left out
  std::set<int> done_points;
};

// Each comes after the one that it waits for. A sweep's points that need the same share arrays.
std::vector<PlannedJob> plan_jobs(const plan::Task& task, const plan::World& world,
                                  const RemainingWork& remainder = {});

// The task's request, with the constraint of the job's own points.
plan::Request request_of(const plan::Task& task, const execution::Job& job);

// The options of srun or sbatch for what a job holds.
Strings resource_options(const plan::Request& request, const execution::Job& job);

// The option that makes it wait for this job.
std::string dependency_option(const execution::Job& job, const std::string& id);

// One script for a person to submit: the first job, which submits the others.
std::string script_for_all(const std::vector<PlannedJob>& jobs);

// What all of them are billed if each runs to its time limit; without one, for each hour.
double gpu_hours(const plan::Request& request, const std::vector<PlannedJob>& jobs);

// For `molrun plan`.
report::Section jobs_section(const plan::Request& request, const std::vector<PlannedJob>& jobs);

}  // namespace molrun::schedulers
