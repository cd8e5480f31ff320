#include "execution/stopping.hpp"

#include <algorithm>
#include <csignal>
#include <set>

#include "execution/run_folder.hpp"
#include "execution/supervisor.hpp"
#include "plan/plan.hpp"
#include "support/console.hpp"
#include "support/process.hpp"
#include "support/signals.hpp"

namespace molrun::execution {
namespace {

constexpr Milliseconds stop_poll_interval(50);

// A container dies with its init, which exits with its first child. If that child is a shell, the
// program under it would be killed halfway through its checkpoint. So the init is kept frozen until the
// others have ended.
class Stopper {
 public:
  explicit Stopper(std::string mark) : mark_(std::move(mark)) {}
  Stopper(const Stopper&) = delete;
  Stopper& operator=(const Stopper&) = delete;
  ~Stopper() { send(inits_, SIGCONT); }

  [[nodiscard]] std::set<int> workers() const {
    std::set<int> pids;
    for (const int pid : host::marked_processes(runtimes::step_variable, mark_)) {
      if (!host::is_container_init(pid)) pids.insert(pid);
    }
    return pids;
  }

  // All are frozen first: a process forked between listing and signalling would be missed.
  void terminate() {
    std::set<int> frozen;
    for (std::size_t before = SIZE_MAX; before != frozen.size();) {
      before = frozen.size();
      for (const int pid : host::marked_processes(runtimes::step_variable, mark_)) {
        if (frozen.insert(pid).second) ::kill(pid, SIGSTOP);
      }
    }
    std::ranges::copy_if(frozen, std::inserter(inits_, inits_.end()), host::is_container_init);
    std::erase_if(frozen, [&](int pid) { return inits_.contains(pid); });
    send(frozen, SIGTERM);
    send(frozen, SIGCONT);
  }

  void kill() const { send(workers(), SIGKILL); }

 private:
  static void send(const std::set<int>& pids, int signal) {
    for (const int pid : pids) ::kill(pid, signal);
  }

  std::string mark_;
  std::set<int> inits_;
};

// As JOB.STEP; empty until srun has started it.
std::string slurm_step_of(const AttemptStart& step) {
  for (const std::string& line :
       split(capture({{"squeue", "--steps", "--noheader", "--jobs=" + step.job, "--format=%i %j"}}).out,
             '\n')) {
    if (line.ends_with(" " + step.mark)) return split(line, ' ').front();
  }
  return "";
}

}  // namespace

// Told to stop, srun would kill its tasks at once.
bool stop_through_slurm(const AttemptStart& step, const std::function<bool()>& is_running, int hurry_signal) {
  const Stopwatch watch;
  std::string id;
  while (is_running() && watch.seconds() < step.grace_seconds) {
    // Before its program has started, the signal would be lost. That can be seen only on this node.
    const auto has_started = [&] {
      return watch.seconds() > 30 || !host::marked_processes(runtimes::step_variable, step.mark).empty();
    };
    if (id.empty() && has_started() && !(id = slurm_step_of(step)).empty()) {
      capture({{"scancel", "--signal=TERM", id}});
    }
    if (wait_for_signal(id.empty() ? 10 * stop_poll_interval : stop_poll_interval) == hurry_signal) break;
  }
  if (is_running() && !id.empty()) capture({{"scancel", "--signal=KILL", id}});
  return !id.empty();
}

bool stop_step(const AttemptStart& step, const std::function<bool()>& may_yet_start, int hurry_signal) {
  Stopper stopper(step.mark);
  const Stopwatch watch;
  bool hurry = false;
  const auto pause = [&] {
    hurry =
        wait_for_signal(stop_poll_interval) == hurry_signal || hurry || watch.seconds() > step.grace_seconds;
  };

  while (stopper.workers().empty()) {
    if (!may_yet_start() || hurry) return false;
    pause();
  }
  stopper.terminate();
  while (!stopper.workers().empty()) {
    pause();
    if (hurry) stopper.kill();
  }
  return true;
}

bool clear_predecessor(const AttemptStart& step) {
  if (is_supervised(step)) {
    say("waiting for the step that was running here to stop");
    while (is_supervised(step)) pause_or_stop(stop_poll_interval);
  }
  const auto never = [] { return false; };
  const bool was_running = stop_step(step, never, SIGINT);
  if (was_running && !step.discard.empty()) capture({step.discard});
  return was_running;
}

void settle(const Attempt& attempt) {
  if (attempt.exit()) return;
  const AttemptStart step = attempt.start();
  const RunFolder run = RunFolder::of(attempt);
  // After a crash of the machine, its last sign of life has to stand for its end.
  std::string ended = std::max(step.started, last_change(run.path() / step.log));
  // In a copy of a run folder, the processes and the container of that name belong to the original.
  if (!step.mark.empty() && !run.is_copy_of(step.directory)) {
    if (clear_predecessor(step)) ended = timestamp();
    if (attempt.exit()) return;
    if (!step.discard.empty()) capture({step.discard});  // one that has exited, or never started
  }
  attempt.write(
      AttemptExit{.ended = ended, .stopped = Status::interrupted, .dependencies = step.dependencies});
}

}  // namespace molrun::execution
