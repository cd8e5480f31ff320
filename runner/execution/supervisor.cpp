#include "execution/supervisor.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>

#include "execution/run_folder.hpp"
#include "execution/stopping.hpp"
#include "host/cores.hpp"
#include "host/cpu_meter.hpp"
#include "host/gpu_sharing.hpp"
#include "runtimes/inside.hpp"
#include "runtimes/runtime.hpp"
#include "support/console.hpp"
#include "support/signals.hpp"

namespace molrun::execution {
namespace {

constexpr const char* supervisor_variable = "MOLRUN_SUPERVISOR";

// Not "molrun", so that `killall -9 molrun` leaves someone to clean up.
constexpr const char* process_name = "step-supervisor";

// How long a runtime's client may linger after its container has ended.
constexpr double client_patience_seconds = 20;

int wait_for_client(Process& client) {
  const Stopwatch watch;
  while (!client.poll() && watch.seconds() < client_patience_seconds) wait_for_signal(Milliseconds(100));
  client.signal(SIGKILL);
  return client.wait();
}

bool holds_foreign_files(const fs::path& folder) {
  std::error_code error;  // other steps may be deleting files meanwhile
  for (fs::recursive_directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    struct stat status {};
    if (::lstat(entry->path().c_str(), &status) == 0 && status.st_uid != ::geteuid()) return true;
  }
  return static_cast<bool>(error);
}

// The memory of all the user's steps, if that is over the limit and this step has the most of it; otherwise
// 0.
std::int64_t excess_memory(const AttemptStart& step) {
  if (step.most_bytes == 0) return 0;
  std::int64_t total = 0;
  std::pair<std::int64_t, std::string> largest;
  for (const auto& [mark, bytes] : host::memory_by_mark(runtimes::step_variable)) {
    total += bytes;
    largest = std::max(largest, {bytes, mark});
  }
  return total > step.most_bytes && largest.second == step.mark ? total : 0;
}

// Returns the signal, or 0 if the client has ended or the step has too much memory. Meanwhile it samples the
// GPUs and CPUs for `exit`.
int watch(Process& client, const AttemptStart& step, AttemptExit& exit) {
  std::vector<host::GpuUsage>& gpus = exit.gpus;
  host::GpuSharingDetector sharing(step.system_root, runtimes::step_variable, step.mark);
  std::vector<host::GpuMeter> meters(gpus.begin(), gpus.end());
  const bool detects_sharing = !gpus.empty() && !step.system_root.empty();
  host::CpuMeter cpus(step.cpus.empty() ? host::allowed_cpus() : step.cpus, step.threads);
  double next_cpu_sample = 0;
  const Stopwatch age;
  const bool has_nothing_to_sample = gpus.empty() && step.threads == 0 && step.most_bytes == 0;
  int signal = 0;
  if (detects_sharing) sharing.look(0);
  do {
    signal = wait_for_signal(std::chrono::seconds(has_nothing_to_sample ? 3600 : 1));
    exit.excess_bytes = excess_memory(step);
    // Finding the step's processes is work too, and so is done less often as the step goes on.
    if (step.threads > 0 && age.seconds() >= next_cpu_sample && !client.poll()) {
      cpus.sample(host::marked_processes(runtimes::step_variable, step.mark));
      next_cpu_sample = age.seconds() + std::min(age.seconds() / 8, 30.0);
    }
    if (detects_sharing) sharing.look(age.seconds());
    for (std::size_t i = 0; i < gpus.size(); ++i) {
      if (!gpus[i].card.empty()) meters[i].add(host::read_card(gpus[i].card), age.seconds());
      gpus[i] = meters[i].usage();
      gpus[i].is_shared = sharing.has_seen_others_on(gpus[i].pci_address);
    }
  } while (signal == 0 && exit.excess_bytes == 0 && !client.poll());
  exit.other_load = cpus.other_load();
  return signal;
}

AttemptExit run_step(const AttemptStart& step) {
  const auto stopped_by = [](int signal) {
    return signal == orphan_signal ? Status::interrupted : Status::cancelled;
  };
  if (const int early = wait_for_signal(Milliseconds(0))) return {.stopped = stopped_by(early)};
  const fs::path notice =
      "../../../.." / runtimes::stop_notice(step.mark);  // from the attempt, as the run may be moved
  remove_tree(notice);
  Process client({step.argv, step.env}, {.directory = step.directory});
  AttemptExit exit{.gpus = step.gpus};
  int signal = watch(client, step, exit);
  if (exit.excess_bytes > 0) {  // it would go on growing during a grace
    for (const int pid : host::marked_processes(runtimes::step_variable, step.mark)) ::kill(pid, SIGKILL);
    wait_for_client(client);
  }
  // Slurm signals all of a job's processes, and a step that heard first may have exited with 0 by now.
  if (signal == 0 && !step.job.empty()) signal = wait_for_stop(Milliseconds(100));

  // Even a step that ended by itself may have left something: a background job, or, if the runtime's
  // client was killed, the whole container.
  const bool was_running = !client.poll();
  if (was_running && !step.job.empty()) {
    or_warn([&] { write_file(notice, ""); });
  }
  const auto is_running = [&] { return !client.poll(); };
  bool stopped_something =
      step.spans_nodes && was_running && stop_through_slurm(step, is_running, kill_now_signal);
  stopped_something |= stop_step(
      step, [&] { return !step.spans_nodes && is_running(); }, kill_now_signal);
  if (!stopped_something) client.signal(SIGTERM);  // it was still starting when its time ran out
  exit.exit_code = wait_for_client(client);
  const bool ended_by_itself = !was_running || (!stopped_something && exit.exit_code == 0);
  if (!ended_by_itself || (signal != 0 && !step.job.empty())) exit.stopped = stopped_by(signal);
  if (exit.exit_code != 0 && !step.discard.empty()) capture({step.discard});
  if (!step.reclaim.empty() && holds_foreign_files(step.directory)) capture({step.reclaim});
  return exit;
}

}  // namespace

Process start_supervisor(const Attempt& attempt, const AttemptStart& step, int lease) {
  make_folders((step.directory / step.log).parent_path());
  const File log(step.directory / step.log, O_WRONLY | O_CREAT | O_APPEND);
  // The attempt is its working folder: that keeps paths out of its command line, where `pkill -f` looks.
  return {{.argv = {process_name, supervise_command}, .env = {{supervisor_variable, step.mark}}},
          {.directory = attempt.folder(),
           .out = log.descriptor(),
           .err = log.descriptor(),
           .extra = lease,
           .orphan_signal = orphan_signal,
           .holds_signals = true,
           .program = own_program}};
}

std::optional<RunFolder> supervise() {
  // Not by its path: if the run is moved or deleted, that may come to name another run.
  const Attempt attempt(".");
  hold_signals();
  ::prctl(PR_SET_NAME, process_name);
  ::unsetenv(supervisor_variable);
  const AttemptStart step = attempt.start();
  log_to_file(RunFolder("../../../..").details_log());
  const Stopwatch stopwatch;
  AttemptExit exit;
  try {
    exit = run_step(step);
  } catch (const Error& error) {
    complain(error.problem());
    exit.exit_code = 127;  // as a shell reports a program that it cannot start
  }
  if (!step.gpus.empty() || !step.cpus.empty()) host::end_claim(extra_descriptor);
  exit.dependencies = step.dependencies;
  exit.ended = timestamp();
  exit.seconds = std::round(1000 * stopwatch.seconds()) / 1000;
  attempt.write(exit);
  const RunFolder run = RunFolder::of(Attempt(fs::current_path()));
  return exit.stopped && run.read().status == Status::interrupted ? std::optional(run) : std::nullopt;
}

bool is_supervised(const AttemptStart& step) {
  return !host::marked_processes(supervisor_variable, step.mark).empty();
}

}  // namespace molrun::execution
