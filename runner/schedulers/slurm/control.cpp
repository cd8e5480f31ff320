#include "schedulers/slurm/control.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "runs/publishing.hpp"
#include "schedulers/slurm/client.hpp"
#include "schedulers/slurm/feeding.hpp"
#include "schedulers/slurm/image_jobs.hpp"
#include "support/console.hpp"
#include "support/process.hpp"
#include "support/signals.hpp"

namespace molrun::schedulers {
namespace {

constexpr double longest_silence_seconds = 120;

// Passes on whole lines that a job's log has gained.
class LogEcho {
 public:
  void catch_up(const fs::path& log) {
    if (!is_present(log)) return;
    auto& [offset, unfinished] = logs_[log];
    std::string text = unfinished;
    offset = for_each_block(
        log, [&](std::string_view block) { text += block; }, offset);
    const std::size_t end = text.rfind('\n') + 1;
    if (end > 0) say(text.substr(0, end - 1));
    unfinished = text.substr(end);
  }

 private:
  std::map<fs::path, std::pair<std::uint64_t, std::string>> logs_;
};

int exit_code_of(const execution::Record& record) {
  if (record.status == execution::Status::succeeded || record.status == execution::Status::paused) return 0;
  if (record.status == execution::Status::cancelled) return 128 + SIGTERM;
  return static_cast<int>(record.reason == "machine"     ? Fault::machine
                          : record.reason == "bad_input" ? Fault::usage
                                                         : Fault::work);
}

void scancel(Strings options, const Strings& ids) {
  if (ids.empty()) return;
  options.insert(options.begin(), "scancel");
  append(options, ids);
  if (const Output answer = capture({options}); contains(answer.err, "Access/permission denied")) {
    fail(Fault::usage, "the run's jobs belong to another user", "ask them to cancel it");
  }
}

// A running job's molrun gets SIGTERM once, and stops its steps gently.
void cancel_entries(const std::vector<QueueEntry>& entries, std::set<std::string>& signalled) {
  Strings waiting;
  Strings running;
  for (const QueueEntry& entry : entries) {
    if (entry.state == "RUNNING" && signalled.insert(full_id(entry)).second) {
      running.push_back(full_id(entry));
    }
    if (is_active(entry.state) && !is_one_of(entry.state, {"RUNNING", "COMPLETING"})) {
      waiting.push_back(full_id(entry));
    }
  }
  scancel({}, waiting);
  scancel({"--batch", "--signal=TERM"}, running);
}

// Returns once none of the jobs is waiting or running. With `cancels`, it sees to that.
void wait_for_jobs(const execution::RunFolder& run, const std::vector<execution::Job>& jobs, bool cancels) {
  std::set<std::string> signalled;
  Stopwatch silence;
  bool was_there = true;
  for (const Stopwatch age;;) {
    const auto queue = Queue::ask(jobs, run);
    if (std::exchange(was_there, queue.has_value()) && !queue) {
      say("waiting for Slurm's controller, to see the jobs out of the queue; Ctrl-C leaves");
    }
    if (queue) silence = {};
    if (!queue && silence.seconds() > longest_silence_seconds) {
      fail(Fault::machine, "Slurm's controller does not answer",
           "try again later, on one of the cluster's login nodes");
    }
    if (queue && std::ranges::none_of(queue->entries(), is_active, &QueueEntry::state)) return;
    if (queue && cancels) cancel_entries(queue->entries(), signalled);
    const int signal =
        wait_for_stop(Milliseconds(static_cast<int>(1000 * std::clamp(age.seconds() / 4, 0.5, 10.0))));
    if (signal == SIGINT && cancels && age.seconds() > 0.5) {
      signalled.clear();  // a second one kills the steps
    }
    if (signal != 0 && (signal != SIGINT || !cancels || !queue)) throw Stopped(signal);
  }
}

// Returns the signal that has interrupted it, or 0.
int feed(const execution::Record& sweep) {
  try {
    or_warn([&] { submit_more(sweep); });
    return 0;
  } catch (const Stopped& stopped) {
    return stopped.signal;
  }
}

}  // namespace

runs::Outcome follow(const execution::RunFolder& run) {
  say("following it; Ctrl-C cancels it, and closing the terminal does not");
  Watcher watcher(run);
  LogEcho echo;
  const Stopwatch age;
  Stopwatch since_feeding;
  std::string said;
  execution::Record record;
  const auto tell = [&] {
    for (const execution::Job& job : record.image_jobs) echo.catch_up(job.log);
    for (const execution::Job& job : record.jobs) echo.catch_up(run.path() / job.log);
    const std::string news = record.waiting          ? record.waiting->text
                             : record.points.empty() ? said
                                                     : record.headline;
    if (news != said && execution::is_live(record.status)) say(said = news);
  };
  while (execution::is_live((record = watcher.look()).status)) {
    tell();
    int signal = wait_for_stop(Milliseconds(500));
    // The tasks cannot if the limit leaves no room beside them, or the nodes may not submit.
    if (signal == 0 && record.is_fed && since_feeding.seconds() > std::clamp(age.seconds() / 4, 2.0, 30.0)) {
      signal = feed(record);
      since_feeding = {};
    }
    if (signal == SIGHUP) throw Stopped(signal);
    if (signal != 0) return {cancel_jobs(run), 128 + signal};
  }
  if (record.status != execution::Status::succeeded) {
    // Only once the job is gone does Slurm say why it ended it.
    or_warn([&] { wait_for_jobs(run, record.jobs, false); });
    record = observe(run);
  }
  tell();
  or_warn([&] { runs::publish(run); });  // the job that ended the run may still be writing the report
  return {record, exit_code_of(record)};
}

void withdraw_jobs(const execution::RunFolder& run, const execution::Record& record) {
  stop_submitting(record);
  if (!record.jobs.empty()) wait_for_jobs(run, record.jobs, true);
  release_image_jobs(record.image_jobs);
}

void await_image_job(execution::Job job) {
  LogEcho echo;
  for (const Stopwatch age; job.state != "COMPLETED";) {
    if (const int signal =
            wait_for_stop(Milliseconds(static_cast<int>(1000 * std::clamp(age.seconds() / 4, 0.5, 10.0))))) {
      if (signal != SIGHUP) release_image_jobs({job});
      throw Stopped(signal);
    }
    auto queue = Queue::ask({job}, ::geteuid());
    if (const auto problem = queue ? failure_of_image_job(job, *queue) : std::nullopt) {
      throw Error(Fault::machine, *problem);
    }
    echo.catch_up(job.log);
  }
}

bool cancel_jobs_in(const fs::path& folder) {
  const std::vector<execution::Job> jobs = jobs_working_in(folder);
  if (!jobs.empty()) wait_for_jobs(execution::RunFolder(folder), jobs, true);
  return !jobs.empty();
}

execution::Record cancel_jobs(const execution::RunFolder& run) {
  say("cancelling: steps get time to write a checkpoint");
  withdraw_jobs(run, run.read());
  execution::Record record = observe(run);
  // A job that SIGTERM meets before it has called molrun just dies.
  if (record.status == execution::Status::succeeded || record.status == execution::Status::cancelled) {
    return record;
  }
  if (execution::is_live(record.status) || !record.jobs.back().begun) {
    record.status = execution::Status::cancelled;
    record.reason = "signal";
    record.error.reset();
    record.ended = timestamp();
    if (run.claim_session(run.last_session() + 1, record)) runs::publish(run);
  }
  return run.read();
}

}  // namespace molrun::schedulers
