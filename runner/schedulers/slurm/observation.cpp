#include "schedulers/slurm/observation.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "host/file_systems.hpp"
#include "plan/sweep.hpp"
#include "runs/publishing.hpp"
#include "runs/sweeps.hpp"
#include "schedulers/slurm/endings.hpp"
#include "schedulers/slurm/feeding.hpp"
#include "schedulers/slurm/image_jobs.hpp"
#include "support/excerpt.hpp"

namespace molrun::schedulers {
namespace {

// For so long, NFS may hide from this machine what a job wrote last.
constexpr std::int64_t cache_seconds = 70;

std::string explain_wait(const execution::Job& job) {
  const std::map<std::string, std::string> reasons{
      {"Priority", "other jobs are ahead"},
      {"Resources", "the nodes are busy"},
      {"Dependency", "an earlier job has to end"},
      {"JobHeldUser", "you have put it on hold"},
      {"JobHeldAdmin", "an administrator has put it on hold"},
      {"BeginTime", "its start time has not come"},
      {"JobArrayTaskLimit", "as many tasks are running as may"},
      {"PartitionTimeLimit", "--time is more than the partition allows"}};
  if (job.state != "PENDING") return fmt::format("job {} is {}", job.id, lower_case(job.state));
  const std::string plain = variable(reasons, job.reason);
  return fmt::format("job {} is pending{}{}", job.id, job.reason.empty() ? "" : " (" + job.reason + ")",
                     plain.empty() ? "" : ": " + plain);
}

bool apply_ending_of(execution::Record& record, const execution::Job& job) {
  return apply_ending(record, job.state, job.reason) ||
         apply_ending(record, ending_in_log(record.folder / job.log));
}

void record_unreported_ending(execution::Record& record, const execution::Job& job) {
  if (apply_ending_of(record, job)) return;
  if (job.state == "CANCELLED") {
    record.status = execution::Status::cancelled;
    record.reason = "signal";
    return;
  }
  const fs::path log = record.folder / job.log;
  const bool never_began = job.state == "FAILED" && !job.begun;
  record.status = never_began ? execution::Status::failed : execution::Status::interrupted;
  record.reason = never_began ? "machine" : "molrun_died";
  record.error = {fmt::format("job {} {}", job.id,
                              never_began         ? "failed before it began the run"
                              : job.state.empty() ? "is gone, and Slurm no longer knows why"
                                                  : "ended in the middle of the run"),
                  never_began && !is_present(log)
                      ? "it wrote no log, so its node probably does not see the run folder"
                      : "molrun resume submits it again",
                  excerpt_of_file(log)};
}

// What has become of a run is put on record by whoever sees it first.
void conclude(const execution::RunFolder& run, int session, execution::Record& record) {
  if (record.ended.empty()) record.ended = timestamp();
  record.waiting.reset();
  if (::access(run.path().c_str(), W_OK) == 0 && run.claim_session(session + 1, record)) runs::publish(run);
}

bool is_of_these(const execution::Record& point, const std::vector<execution::Job>& jobs) {
  return !point.jobs.empty() && point.jobs.front().name == jobs.front().name;
}

// A point that is yet to be submitted relies on its sweep's tasks for that, or on the molrun that follows it.
void end_if_abandoned(execution::Record& point, const execution::Record& sweep, const Queue& queue) {
  if (is_submitting_stopped(sweep)) {
    point.status = execution::Status::cancelled;
    point.reason = "signal";
  } else if (!queue.has_active() && host::liveness(sweep.process) != host::Liveness::alive) {
    point.status = execution::Status::interrupted;
    point.reason = "queue_full";
  }
}

// Fails the run, and returns true, if a job that was to get its image has failed.
bool assess_image_jobs(execution::Record& record, Queue& queue) {
  if (record.status != execution::Status::queued || record.jobs.front().begun) return false;
  for (execution::Job& job : record.image_jobs) {
    const auto problem = failure_of_image_job(job, queue);
    const bool is_run_cancelled =
        job.state == "CANCELLED" && !queue.has_active() &&
        std::ranges::count(queue.entries(), failed_dependency, &QueueEntry::reason) == 0;
    if (!problem || is_run_cancelled) continue;
    record.status = execution::Status::failed;
    record.reason = "machine";
    record.error = problem;
    return true;
  }
  return false;
}

// Without a queue, only from the points' folders.
void assess_points(execution::Record& sweep, Queue* queue) {
  sweep.waiting.reset();
  const std::set<int> unsubmitted = unsubmitted_points(sweep);
  for (int number = 0; number < std::ssize(sweep.points); ++number) {
    execution::PointRecord& point = sweep.points[static_cast<std::size_t>(number)];
    if (!execution::is_live(point.status)) continue;
    const execution::RunFolder run(sweep.folder / point.folder);
    execution::Record record{.folder = run.path(), .jobs = jobs_of_point(sweep, number)};
    const int session = run.last_session();
    const bool has_begun = session > 0 && is_of_these(run.read(), record.jobs);
    if (has_begun) record = run.read();
    if (unsubmitted.contains(number)) {
      // It may have been submitted a moment ago.
      if (queue != nullptr && !has_begun) end_if_abandoned(record, sweep, *queue);
    } else if (queue != nullptr && record.status != execution::Status::succeeded) {
      const auto before = record.reason;
      assess(record, *queue);
      if (has_begun && record.reason != before) conclude(run, session, record);
    }
    if (!sweep.waiting) sweep.waiting = record.waiting;
    std::tie(point.status, point.reason, point.metrics) =
        std::tie(record.status, record.reason, record.metrics);
  }
  runs::summarise_points(sweep);
  if (sweep.status != execution::Status::queued) sweep.waiting.reset();
}

void note_arrays(execution::Record& sweep, const Queue& queue) {
  for (execution::Job& job : sweep.jobs) {
    job.state.clear();
    for (const QueueEntry& entry : queue.entries()) {
      if ((entry.id == job.id || entry.name == job.name) && job.state != "RUNNING" &&
          (job.state.empty() || is_active(entry.state))) {
        job.state = entry.state;
        if (!sweep.is_fed) job.id = entry.id;
      }
    }
  }
}

// What a live run waits for, if it is not its own job.
void note_other_waits(execution::Record& record, bool has_slurm_answered) {
  for (const execution::Job& job : record.image_jobs) {
    if (is_active(job.state)) record.waiting = {.text = explain_wait(job) + "; it " + job.steps.front()};
  }
  if (!has_slurm_answered) {
    record.waiting = {
        .text = "Slurm's controller does not answer here, so this is only what the run folder says"};
  }
}

// Whether the record is the last word on the run, so that Slurm need not be asked.
bool is_final(const execution::Record& record) {
  // A failure may yet turn out to be Slurm's doing, as when the job's memory was full.
  const bool is_recent = seconds_between(record.ended, timestamp()) < 600;
  const bool lacks_image =
      record.reason == "machine" && !record.image_jobs.empty() && !record.jobs.front().begun;
  return !execution::is_live(record.status) && (record.status == execution::Status::succeeded || !is_recent ||
                                                lacks_image || !record.points.empty());
}

}  // namespace

std::vector<execution::Job> jobs_of_point(const execution::Record& sweep, int point) {
  std::vector<execution::Job> jobs;
  for (const execution::Job& array : sweep.jobs) {
    if (!std::ranges::binary_search(array.points, point)) continue;
    const int index = point - array.offset;
    const auto slice = std::ranges::find_if(array.slices, [&](const execution::ArraySlice& any) {
      return std::ranges::binary_search(any.points, point);
    });
    jobs.push_back({.name = array.name,
                    .id = slice != array.slices.end() ? slice->id : array.id,
                    .part = array.part,
                    .is_last = array.is_last,
                    .range = array.range,
                    .steps = array.steps,
                    .nodes = array.nodes,
                    .cpus = array.cpus,
                    .gpus = array.gpus,
                    .billed_gpus = array.billed_gpus,
                    .continues = array.continues,
                    .index = index,
                    .log = "../../" + replace_all(array.log, "%a", std::to_string(index))});
  }
  return jobs;
}

void assess(execution::Record& record, Queue& queue) {
  std::int64_t ended = 0;
  const auto current = std::ranges::find(record.jobs, false, &execution::Job::handed_on);
  for (execution::Job& job : record.jobs) {
    const auto entry = queue.find(job);
    if (entry) std::tie(job.id, job.state, job.reason) = std::tie(entry->id, entry->state, entry->reason);
    if (!entry && is_active(job.state)) job.state.clear();
    if (entry && &job == std::to_address(current)) ended = entry->ended;
  }
  if (current == record.jobs.end() || record.status == execution::Status::succeeded) return;
  if (!execution::is_live(record.status)) {
    apply_ending_of(record, *current);
  } else if (is_active(current->state)) {
    if (record.status == execution::Status::queued) record.waiting = {.text = explain_wait(*current)};
  } else if (!is_one_of(current->state, {"COMPLETED", "FAILED"}) ||
             std::time(nullptr) - ended > cache_seconds ||
             !host::is_on_network(host::file_system_of(record.folder, "/"))) {
    record_unreported_ending(record, *current);
  }
}

execution::Record observe_jobs(const execution::RunFolder& run) {
  execution::Record first = run.read();
  if (is_final(first)) return first;

  // The queue is asked before the record is read, so a job that is not in it has written all that it will.
  // Slices are read before both, so that each is in the queue's answer unless it has ended.
  read_slices(first);
  std::vector<execution::Job> all_jobs = first.jobs;
  all_jobs.insert(all_jobs.end(), first.image_jobs.begin(), first.image_jobs.end());
  auto queue = Queue::ask(all_jobs, run);
  const int session = run.last_session();
  execution::Record record = run.read();
  if (!record.submitted || record.jobs.front().name != first.jobs.front().name) {
    return record;  // resumed meanwhile
  }
  const auto before = std::pair(record.status, record.reason);
  for (std::size_t i = 0; record.is_fed && i < record.jobs.size(); ++i) {
    record.jobs[i].slices = first.jobs.at(i).slices;
  }
  if (queue && assess_image_jobs(record, *queue)) {
    for (execution::PointRecord& point : record.points) {
      if (execution::is_live(point.status)) point.status = execution::Status::skipped;
    }
  } else if (!record.points.empty()) {
    if (!execution::is_live(record.status)) return record;
    if (queue) note_arrays(record, *queue);
    assess_points(record, queue ? &*queue : nullptr);
  } else if (queue) {
    assess(record, *queue);
  }
  if (execution::is_live(record.status)) {
    note_other_waits(record, queue.has_value());
    return record;
  }
  if (before == std::pair(record.status, record.reason)) return record;
  conclude(run, session, record);
  return ::access(run.path().c_str(), W_OK) == 0 ? run.read() : record;
}

void conclude_if_finished(const execution::RunFolder& sweep) {
  const int session = sweep.last_session();
  execution::Record record = sweep.read();
  // Tasks start in order, so this spares most of them reading all the others.
  const auto last = std::ranges::max(record.jobs, {}, [](const execution::Job& job) {
                      return job.points.back();
                    }).points.back();
  if (!execution::is_live(record.status) || !record.submitted ||
      !execution::RunFolder(plan::point_folder(sweep.path(), last)).holds_run()) {
    return;
  }
  read_slices(record);
  assess_points(record, nullptr);
  if (!execution::is_live(record.status)) conclude(sweep, session, record);
}

}  // namespace molrun::schedulers
