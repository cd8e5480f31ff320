#include "schedulers/slurm/submission.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "execution/outputs.hpp"
#include "execution/provision.hpp"
#include "execution/staging.hpp"
#include "execution/step_records.hpp"
#include "plan/sweep.hpp"
#include "run_report/run_report.hpp"
#include "runs/outdated_points.hpp"
#include "runs/sweeps.hpp"
#include "schedulers/slurm/client.hpp"
#include "schedulers/slurm/control.hpp"
#include "schedulers/slurm/feeding.hpp"
#include "schedulers/slurm/image_jobs.hpp"
#include "schedulers/slurm/jobs.hpp"
#include "support/console.hpp"
#include "support/process.hpp"

namespace molrun::schedulers {
namespace {

const std::optional<std::string> unknown_image = "unknown";

void add_done_steps(const execution::Record& record, const std::string& prefix, std::set<std::string>& done) {
  if (execution::is_check(record)) return;
  for (const execution::StepRecord& step : record.steps) {
    if (step.status == execution::Status::succeeded) done.insert(prefix + step.name);
    // Before the child has begun the session that its parent awaits, its results may be out of date.
    if (const execution::RunFolder child(record.folder / step.folder);
        !step.folder.empty() && !step.started.empty()) {
      add_done_steps(child.read(), prefix + step.name + "/", done);
    }
  }
}

// Whether the run, or one of its children, ran in another build of an image than the one that is here now.
bool images_have_changed(const execution::Record& record, const execution::ImageIds& ids) {
  bool has_changed = false;
  const auto compare_id = [&](const execution::ImageRecord& image) {
    const auto now = ids.find(image.reference);
    has_changed = has_changed || (image.id && now != ids.end() && now->second && now->second != image.id);
  };
  execution::for_each_record(record, [&](const execution::Record& each, const fs::path& /*folder*/) {
    compare_id(each.image);
    for (const auto& [name, image] : each.step_images) compare_id(image);
  });
  return has_changed;
}

RemainingWork remainder_of(const execution::Session& session, bool has_changed) {
  RemainingWork remainder{.session = session.number, .salt = session.record.id};
  if (has_changed) return remainder;
  const execution::Record& record = session.record;
  add_done_steps(record, "", remainder.done_steps);
  for (int number = 0; const execution::PointRecord& point : record.points) {
    if (point.status == execution::Status::succeeded) remainder.done_points.insert(number);
    ++number;
  }
  return remainder;
}

// A job that will not run again keeps its steps on record.
void queue_jobs(const plan::Task& task, execution::Record& record, const std::vector<PlannedJob>& jobs,
                bool has_changed) {
  const std::vector<execution::StepRecord> before = record.steps;
  runs::describe_task(task, record);
  record.jobs.assign(jobs.begin(), jobs.end());
  std::set<std::string> to_run;
  for (const execution::Job& job : jobs) {
    for (const std::string& name : job.steps) to_run.insert(split(name, '/').front());
  }
  for (execution::StepRecord& step : record.steps) {
    const execution::StepRecord* known = find_named(before, step.name);
    // A child run that is partly done keeps its place too, unless a change has all its jobs run again.
    if (known != nullptr &&
        (!to_run.contains(step.name) ||
         (!has_changed && !step.folder.empty() && known->status != execution::Status::succeeded))) {
      step = *known;
    }
  }
  for (const execution::Job& job : jobs) {
    for (const int number : job.points) {
      execution::PointRecord& point = record.points.at(static_cast<std::size_t>(number));
      point = {.values = point.values, .folder = point.folder, .outdated_session = point.outdated_session};
      record.headline.clear();
    }
  }
}

// Returns the ids of the images that are there. One that a job is to get has an id that no image has.
execution::ImageIds provide_or_queue_software(const plan::Task& task, execution::Session& session,
                                              const plan::World& world) {
  execution::ImageIds ids;
  const fs::path log = session.run.image_log();
  execution::for_each_software(
      task, world, [&](plan::ExecutionEnvironment execution, const plan::Request& request) {
        const auto job = start_image_job(execution, request, world, log);
        if (job) session.record.image_jobs.push_back(*job);
        if (job && !request.storage.folder.empty()) make_folders(plan::cache_folder(request));
        ids[execution::software_key(execution)] =
            job ? unknown_image : execution::provide_software(execution, request, world, log);
      });
  return ids;
}

void submit_remainder(plan::Task& task, execution::Session& session, const plan::World& world) {
  execution::Record& record = session.record;
  // This comes first, since a failure must not hide a changed input.
  execution::ImageIds ids = provide_or_queue_software(task, session, world);
  execution::InputDigests digests;
  const bool were_files_changed = execution::outputs_have_changed(record) ||
                                  !execution::changed_inputs_of_children(record, task, digests).empty();
  const bool has_changed = runs::take_inputs(task, session) || were_files_changed ||
                           images_have_changed(record, ids) ||
                           record.request.extended_length != task.asked.extended_length;
  runs::read_points(record);
  for (const execution::PointRecord& point : record.points) {
    if (const execution::RunFolder own(record.folder / point.folder);
        execution::is_live(point.status) && own.holds_run() && execution::is_live(observe(own).status)) {
      fail(Fault::usage, own.path().string() + " is already running, separately from its sweep",
           "let it end, or cancel it");
    }
  }
  runs::requeue_outdated_points(task, record, world, has_changed);
  const std::vector<PlannedJob> jobs = plan_jobs(task, world, remainder_of(session, has_changed));
  if (jobs.empty() && !record.points.empty()) runs::summarise_points(record);
  if (jobs.empty() && record.error) {
    throw Error(Fault::work, *record.error);  // a node was slower than the others
  }
  if (jobs.empty() && !task.request.until.empty()) record.status = execution::Status::paused;
  if (jobs.empty()) return say("all is done, so there is nothing to submit");

  queue_jobs(task, record, jobs, has_changed);
  record.image.id = record.image.reference.empty() ? std::nullopt : ids[record.image.reference];
  if (record.image.id == unknown_image) record.image.id.reset();
  record.status = execution::Status::queued;
  session.save();
  make_folders(record.folder / "logs");
  for (const PlannedJob& job : jobs) write_file(script_file(record.folder, job), job.script);
  submit_first(record);
  record.submitted = true;
}

}  // namespace

void test_jobs(const plan::Task& task, const plan::World& world) {
  if (contains(task.facts.folder.string(), "\\")) {
    fail(Fault::usage, "Slurm cannot write a log in " + task.facts.folder.string(),
         "choose an --out without a backslash");
  }
  std::set<Strings> tried;
  for (const PlannedJob& job : plan_jobs(task, world)) {
    if (tried.insert(resource_options(request_of(task, job), job)).second) test_submission(job.script);
  }
}

void submit(plan::Task& task, execution::Session& session, const plan::World& world) {
  try {
    submit_remainder(task, session, world);
  } catch (const std::exception&) {
    withdraw_jobs(session.run, session.record);
    throw;
  }
}

void adopt_script(const std::string& id, const plan::Task& task, const plan::World& world) {
  execution::Session session = runs::first_session(id, task);
  runs::open_session(session.record, task);
  if (session.run.claim_session(session.number, session.record)) {
    const runs::Outcome outcome = runs::run_session(session, [&] {
      runs::announce(session, world);
      runs::take_inputs(task, session);
      queue_jobs(task, session.record, plan_jobs(task, world), false);
      const Environment job = own_environment();  // its name may have been edited
      session.record.jobs.front().id =
          variable(job, job.contains("SLURM_ARRAY_JOB_ID") ? "SLURM_ARRAY_JOB_ID" : "SLURM_JOB_ID");
      session.record.status = execution::Status::queued;
      session.record.submitted = true;
    });
    if (outcome.record.error) throw Error(Fault::machine, *outcome.record.error);
  }
}

}  // namespace molrun::schedulers
