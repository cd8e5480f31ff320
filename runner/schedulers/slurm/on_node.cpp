#include "schedulers/slurm/on_node.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "plan/sweep.hpp"
#include "runs/child_runs.hpp"
#include "runs/steps.hpp"
#include "runs/sweeps.hpp"
#include "schedulers/slurm/continuation.hpp"
#include "schedulers/slurm/endings.hpp"
#include "schedulers/slurm/feeding.hpp"
#include "schedulers/slurm/observation.hpp"
#include "support/console.hpp"
#include "support/signals.hpp"

namespace molrun::schedulers {
namespace {

// The run follows what the job asked for, since a person may have edited the script. It does not follow what
// the job holds, which is the whole node if the job or its partition is exclusive.
void fit_to_job(plan::Request& request, const catalog::Recipe& recipe, const execution::Job& job,
                const Environment& environment) {
  const host::Allocation allocation = host::allocation_of(environment).value();
  // Without a number for the whole run, the GPUs are those of a child run's own recipe.
  if (job.gpus > 0 && allocation.gpus > 0 && request.gpus.value_or(recipe.gpus) > 0) {
    int requested = job.gpus;
    if (allocation.gpus > job.gpus) {
      if (const auto gpus = host::ask_job_gpus(allocation, environment)) {
        requested = gpus->requested.value_or(allocation.gpus);
      }
    }
    request.gpus = std::clamp(requested, 1, allocation.gpus);
  }
  if (job.nodes > 1 || (job.part == 0 && job.is_last)) request.nodes = allocation.nodes;
  if (allocation.requested_cpus != job.cpus) request.cpus.reset();
}

// By itself, or by Slurm after preemption or a node's failure.
bool is_requeued(const plan::World& world) {
  return parse_integer(variable(world.environment, "SLURM_RESTART_COUNT")) > 0;
}

bool is_restarted(const execution::Job& job, const plan::World& world) {
  return job.continues && !job.handed_on && is_requeued(world);
}

bool is_of_session(const execution::Record& point, const execution::Job& job) {
  return find_named(point.jobs, job.name) != nullptr;
}

runs::Outcome do_part(plan::Task& task, execution::Session& session, std::size_t place,
                      const plan::World& world, bool is_frozen) {
  execution::Job& job = session.record.jobs.at(place);
  job.id = variable(world.environment, job.index ? "SLURM_ARRAY_JOB_ID" : "SLURM_JOB_ID");
  job.begun = session.record.submitted = true;
  if (!session.run.claim_session(session.number, session.record)) {
    fail(Fault::usage, "another molrun is at work on " + session.run.path().string(),
         "let only one work on a run");
  }
  runs::Outcome outcome = runs::run_session(
      session,
      [&] {
        if (const auto problems = plan::problems_of(task); !problems.empty()) {
          throw Error(Fault::machine, problems.front());
        }
        for (const std::string& warning : plan::warnings_of(task)) warn(warning);
        const auto work = [&] { runs::run_task(task, session, world, {job.range}, is_frozen); };
        bool is_done = true;
        if (job.continues) {
          is_done = finish_or_requeue(session, job, work);
        } else {
          work();
        }
        job.handed_on = is_done && !job.is_last;
        if (job.handed_on || !is_done) session.record.status = execution::Status::queued;
      },
      explain_ending_of_job);
  ::rmdir(task.execution.lease_request.folder.c_str());
  return outcome;
}

runs::Outcome run_point(const execution::RunFolder& run, const execution::Record& sweep,
                        const execution::Job& job, const plan::World& world) {
  const int index =
      static_cast<int>(parse_integer(variable(world.environment, "SLURM_ARRAY_TASK_ID")).value_or(-1));
  const int point = job.offset + index;
  if (index < 0 || point >= std::ssize(sweep.points)) {
    fail(Fault::usage, fmt::format("the sweep has no point {}", point),
         "keep the script's --array within its points");
  }
  const execution::RunFolder own(plan::point_folder(run.path(), point));
  const auto feed = [&] {
    or_warn([&] {
      submit_more_from_task(sweep, {.id = variable(world.environment, "SLURM_ARRAY_JOB_ID"), .index = index});
    });
  };
  if (const auto earlier = is_requeued(world) && own.holds_run() ? std::optional(own.read()) : std::nullopt;
      sweep.is_fed && earlier && !execution::is_live(earlier->status) && is_of_session(*earlier, job)) {
    feed();  // which is all that it was queued again for
    return {*earlier};
  }

  auto [request, recipe] = runs::point_request(sweep, point);
  fit_to_job(request, recipe, job, world.environment);
  plan::Task task =
      plan::survey(request, recipe, plan::point_folder(run.path(), point), world, job.gpus == 0);
  std::vector<execution::Job> jobs = (job.after || is_restarted(job, world)) && own.holds_run()
                                         ? own.read().jobs
                                         : jobs_of_point(sweep, point);
  const auto place =
      static_cast<std::size_t>(std::ranges::find(jobs, job.name, &execution::Job::name) - jobs.begin());
  execution::Session session = runs::child_session(runs::point_id(sweep, point), task);
  session.record.jobs = jobs;
  runs::Outcome outcome = do_part(task, session, place, world, false);
  if (execution::is_live(outcome.record.status)) return outcome;
  if (outcome.record.status != execution::Status::cancelled) feed();
  conclude_if_finished(run);
  return outcome;
}

}  // namespace

runs::Outcome run_on_first_node(const execution::RunFolder& run, int number, const plan::World& world) {
  hold_signals();
  execution::Record record = run.read();
  // Whoever makes the run may not have finished. If it is a submitter that has died, the job goes ahead.
  for (const Stopwatch watch; execution::is_live(record.status) && !record.submitted &&
                              (record.jobs.empty() || watch.seconds() < 60);
       record = run.read()) {
    pause_or_stop(Milliseconds(200));
  }
  const auto place = static_cast<std::size_t>(number - 1);
  const bool is_awaited =
      place < record.jobs.size() &&
      (record.jobs[place].begun ? is_restarted(record.jobs[place], world)
                                : execution::is_live(record.status) || record.reason == "molrun_died");
  if (!is_awaited) {
    fail(Fault::usage, run.path().string() + ": already holds a run, which is not waiting for this job",
         "name a new folder in the script, or continue that run with molrun resume");
  }
  const execution::Job job = record.jobs[place];
  if (!record.points.empty()) return run_point(run, record, job, world);

  auto [request, recipe] = runs::frozen_request(record);
  fit_to_job(request, recipe, job, world.environment);
  plan::Task task = plan::survey(request, recipe, run.path(), world, job.gpus == 0);
  execution::Session session = runs::next_session(run, run.last_session(), record);
  runs::open_session(session.record, task);
  if (place > 0 || job.begun) session.record.started = record.started;
  return do_part(task, session, place, world, true);
}

}  // namespace molrun::schedulers
