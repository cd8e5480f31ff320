#include "schedulers/slurm/submission.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "execution/provision.hpp"
#include "run_report/run_report.hpp"
#include "plan/sweep.hpp"
#include "runs/outdated_points.hpp"
#include "schedulers/slurm/client.hpp"
#include "schedulers/slurm/control.hpp"
#include "schedulers/slurm/jobs.hpp"
#include "runs/sweeps.hpp"
#include "support/console.hpp"
#include "support/process.hpp"

namespace molrun {
namespace {

RemainingWork remainder_of(const Session& session, bool has_changed) {
  RemainingWork remainder{.session = session.number, .salt = session.record.id};
  if (has_changed) return remainder;
  const Record& record = session.record;
  for (const StepRecord& step : record.steps) {
    if (step.status == Status::succeeded) remainder.done_steps.insert(step.name);
  }
  for (int number = 0; const PointRecord& point : record.points) {
    if (point.status == Status::succeeded) remainder.done_points.insert(number);
    ++number;
  }
  return remainder;
}

// A job that will not run again keeps its steps on record.
void queue_jobs(const Task& task, Record& record, const std::vector<PlannedJob>& jobs) {
  const std::vector<StepRecord> before = record.steps;
  describe_task(task, record);
  record.jobs.assign(jobs.begin(), jobs.end());
  for (StepRecord& step : record.steps) {
    const bool is_to_run =
        std::ranges::any_of(jobs, [&](const Job& job) { return is_one_of(step.name, job.steps); });
    if (const StepRecord* known = find_named(before, step.name); known != nullptr && !is_to_run) {
      step = *known;
    }
  }
  for (const Job& job : jobs) {
    for (const int number : job.points) {
      PointRecord& point = record.points.at(static_cast<std::size_t>(number));
      point = {.values = point.values, .folder = point.folder, .outdated_session = point.outdated_session};
      record.headline.clear();
    }
  }
}

void submit_jobs(Session& session, const std::vector<PlannedJob>& planned) {
  const fs::path& folder = session.run.path();
  std::vector<Job>& jobs = session.record.jobs;
  make_folders(folder / "logs");
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    Job& job = jobs[i];
    const fs::path script = folder / "state/jobs" / (job.name + ".sh");
    write_file(script, planned[i].script);
    // Slurm reads % in a log's name as the start of a pattern.
    Strings options{"--chdir=" + folder.string(),
                    "--output=" + replace_all(folder, "%", "%%") + "/" + job.log.string()};
    if (job.after) {
      options.push_back(dependency_option(job, jobs.at(static_cast<std::size_t>(*job.after)).id));
    }
    job.id = sbatch(job, script, options, session.run);
    say(fmt::format("submitted job {}: {}", job.id, describe_resources(job)));
  }
}

}  // namespace

void require_acceptable(const Task& task, const World& world) {
  if (contains(task.facts.folder.string(), "\\")) {
    fail(Fault::usage, "Slurm cannot write a log in " + task.facts.folder.string(),
         "choose an --out without a backslash");
  }
  std::set<Strings> tried;
  for (const PlannedJob& job : plan_jobs(task, world)) {
    if (tried.insert(resource_options(request_of(task, job), job)).second) test_submission(job.script);
  }
}

void submit(Task& task, Session& session, const World& world) {
  Record& record = session.record;
  bool has_changed = take_inputs(task, session);
  std::optional<std::string> image_id =
      provide_software(task.execution, task.request, world, session.run.image_log());
  // Points may need other images than the first, and a node may have no way to get them.
  std::set<std::string> provided{task.execution.image.empty() ? "" : task.execution.image.front().reference};
  plan_points(task, world, [&](int /*point*/, const Task& point, const Plan& /*plan*/) {
    if (point.execution.image.empty() || !provided.insert(point.execution.image.front().reference).second) {
      return;
    }
    ExecutionEnvironment execution = choose_execution_environment(point.request, world);
    provide_software(execution, point.request, world, session.run.image_log());
  });
  has_changed = has_changed || (image_id && record.image.id && record.image.id != image_id &&
                                record.image.reference == task.execution.image.front().reference);
  read_points(record);
  for (const PointRecord& point : record.points) {
    if (const RunFolder own(record.folder / point.folder);
        is_live(point.status) && own.holds_run() && is_live(observe(own).status)) {
      fail(Fault::usage, own.path().string() + " is running by itself", "let it end, or cancel it");
    }
  }
  requeue_outdated_points(task, record, world, has_changed);
  const std::vector<PlannedJob> jobs = plan_jobs(task, world, remainder_of(session, has_changed));
  if (jobs.empty() && !record.points.empty()) sum_up(record);
  if (jobs.empty() && !task.request.until.empty()) record.status = Status::paused;
  if (jobs.empty()) return say("all is done, so there is nothing to submit");

  queue_jobs(task, record, jobs);
  record.image.id = image_id;
  record.status = Status::queued;
  session.save();
  try {
    submit_jobs(session, jobs);
  } catch (const std::exception&) {
    withdraw_jobs(session.run, record);
    throw;
  }
  record.submitted = true;
}

void adopt(const std::string& id, const Task& task, const World& world) {
  Session session = first_session(id, task);
  open_session(session.record, task);
  if (session.run.claim_session(session.number, session.record)) {
    const Outcome outcome = run_session(session, [&] {
      announce(session, world);
      take_inputs(task, session);
      queue_jobs(task, session.record, plan_jobs(task, world));
      const Environment job = own_environment();  // its name may have been edited
      session.record.jobs.front().id =
          variable(job, job.contains("SLURM_ARRAY_JOB_ID") ? "SLURM_ARRAY_JOB_ID" : "SLURM_JOB_ID");
      session.record.status = Status::queued;
      session.record.submitted = true;
    });
    if (outcome.record.error) throw Error(Fault::machine, *outcome.record.error);
  }
}

}  // namespace molrun
