#include "schedulers/local.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "runs/publishing.hpp"
#include "runs/steps.hpp"
#include "schedulers/detach.hpp"
#include "support/console.hpp"
#include "support/signals.hpp"

namespace molrun::schedulers {
namespace {

class Local final : public Scheduler {
 public:
  [[nodiscard]] std::string name() const override { return plan::local_scheduler; }

  runs::Outcome start(plan::Task& task, execution::Session& session, const plan::World& world, bool detach,
                      const std::function<void()>& claim) const override {
    return start_here(task, session, world, detach, claim, {});
  }

  [[nodiscard]] execution::Record cancel(const execution::RunFolder& run,
                                         const execution::Record& record) const override {
    if (execution::is_live(record.status)) {
      stop_process_of(record);
    } else if (record.status != execution::Status::interrupted) {
      return record;
    }
    if (run.read().status == execution::Status::interrupted) runs::settle_with_children(run);
    runs::publish(run);
    return run.read();
  }

  [[nodiscard]] bool cancel_deleted(const fs::path& folder) const override {
    const std::vector<host::ProcessId> processes = host::processes_holding_deleted(folder, "molrun");
    for (const host::ProcessId& process : processes) {
      for (const int signal : {SIGTERM, SIGCONT}) ::kill(process.pid, signal);
    }
    while (std::ranges::count(processes, host::Liveness::alive, host::liveness) > 0) {
      pause_or_stop(Milliseconds(50));
    }
    return !processes.empty();
  }
};

}  // namespace

const Scheduler& local_scheduler() {
  static const Local scheduler;
  return scheduler;
}

runs::Outcome start_here(plan::Task& task, execution::Session& session, const plan::World& world, bool detach,
                         const std::function<void()>& claim, const runs::ExplainEnding& explain_ending) {
  std::optional<Detachment> detachment;
  if (detach) {
    warn_of_logout(task.request.runtime);
    if (task.execution.allocation) {
      warn("the run ends with this allocation; outside one, --detach submits a job of its own");
    }
    if (detachment.emplace().is_parent()) return {session.run.read()};
  }
  claim();
  const auto work = [&] {
    runs::announce(session, world);
    if (detachment) detachment->get_under_way(session.run.detached_log());
    runs::run_task(task, session, world);
  };
  return runs::run_session(session, work, explain_ending);
}

[[noreturn]] void reject_elsewhere(const execution::Record& record, const std::string& otherwise) {
  fail(Fault::usage, fmt::format("run {} is marked as running on {}", record.id, record.process.host),
       "log in there" + otherwise);
}

void stop_process_of(const execution::Record& record) {
  if (host::liveness(record.process) == host::Liveness::on_another_host) {
    reject_elsewhere(record, " to cancel it");
  }
  if (::kill(record.process.pid, SIGTERM) != 0 && errno == EPERM) {
    fail(Fault::usage, "run " + record.id + " belongs to another user", "ask them to cancel it");
  }
  ::kill(record.process.pid, SIGCONT);  // after Ctrl-Z it would never answer
  say("cancelling: steps get time to write a checkpoint");
  while (host::liveness(record.process) == host::Liveness::alive) pause_or_stop(Milliseconds(50));
}

}  // namespace molrun::schedulers
