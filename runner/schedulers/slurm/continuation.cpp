#include "schedulers/slurm/continuation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "execution/checkpoints.hpp"
#include "execution/step_records.hpp"
#include "plan/plan.hpp"
#include "schedulers/slurm/client.hpp"
#include "schedulers/slurm/endings.hpp"
#include "support/console.hpp"
#include "support/hash.hpp"
#include "support/process.hpp"
#include "support/signals.hpp"

namespace molrun::schedulers {
namespace {

// Slurm's own warning may come a minute early, and its SIGTERM comes when the job can no longer be saved.
void warn_before_limit(const execution::Job& job, const execution::RunFolder& run) {
  auto queue = Queue::ask({job}, run);
  const auto entry = queue ? queue->find(job) : std::nullopt;
  const std::int64_t left = entry ? entry->ended - std::time(nullptr) : 0;
  if (left <= 0) return warn("Slurm does not tell when the job ends, so it will not be queued again");
  const auto margin = std::min(static_cast<std::int64_t>(job.grace_seconds) + 15, left / 4);
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = time_warning;
  const itimerspec when{.it_value = {.tv_sec = left - margin}};
  if (timer_t timer{}; ::timer_create(CLOCK_MONOTONIC, &event, &timer) == 0) {
    ::timer_settime(timer, 0, &when, nullptr);
  }
}

// How far a run and its children have got.
struct JobProgress {
  std::set<fs::path> finished;                  // attempts
  std::map<fs::path, std::string> checkpoints;  // their digests, for the steps that are not finished
};

JobProgress progress_of(const execution::RunFolder& run) {
  JobProgress progress{.checkpoints = execution::unfinished_checkpoints(run)};
  execution::for_each_record(run.read(), [&](const execution::Record& record, const fs::path& /*folder*/) {
    for (const execution::Attempt& attempt : execution::RunFolder(record.folder).last_attempts()) {
      if (attempt.result().value_or(execution::AttemptResult{}).status == execution::Status::succeeded) {
        progress.finished.insert(attempt.folder());
      }
    }
  });
  return progress;
}

bool has_new_checkpoint(const JobProgress& before, const JobProgress& now) {
  return !std::ranges::includes(before.checkpoints, now.checkpoints);
}

bool requeue(execution::Job& job, const std::string& why) {
  const Output answer = capture({{"scontrol", "requeue", full_id({.id = job.id, .index = job.index})}});
  if (answer.exit_code != 0) {
    warn("Slurm would not queue the job again: " + std::string(trim(answer.err)));
    return false;
  }
  ++job.requeues;
  say(why + ", so the job is queued again, to resume from the checkpoint");
  return true;
}

}  // namespace

bool finish_or_requeue(const execution::Session& session, execution::Job& job,
                       const std::function<void()>& work) {
  const JobProgress before = progress_of(session.run);
  warn_before_limit(job, session.run);
  try {
    work();
    return true;
  } catch (const Stopped& stopped) {
    if (stopped.signal != time_warning) throw;
    const JobProgress now = progress_of(session.run);
    if (!has_new_checkpoint(before, now) && std::ranges::includes(before.finished, now.finished)) {
      warn("the job made no progress within its time limit, so it is not queued again");
      throw;
    }
    if (!requeue(job, "its time is nearly up")) throw;
  } catch (const Error& error) {
    if (!has_new_checkpoint(before, progress_of(session.run))) throw;
    warn(format_problem(error.problem()));
    if (!requeue(job, "it had got further")) throw;
  }
  return false;
}

}  // namespace molrun::schedulers
