#include "execution/foreground.hpp"

#include <unistd.h>

#include <algorithm>

#include "execution/provision.hpp"
#include "execution/stopping.hpp"
#include "plan/plan.hpp"
#include "support/console.hpp"
#include "support/hash.hpp"
#include "support/places.hpp"
#include "support/process.hpp"
#include "support/signals.hpp"

namespace molrun::execution {
namespace {

runtimes::Launch launch_of(const ForegroundCommand& foreground) {
  const fs::path here = fs::current_path();
  const Strings shell{"sh", "-c", "command -v bash >/dev/null && exec bash; exec sh"};
  runtimes::Launch launch{
      .command = {foreground.argv.empty() ? shell : foreground.argv, foreground.request.env},
      .name = "molrun-exec-" + random_hex(8),
      .directory = here,
      .mounts = foreground.request.binds,
      .network = foreground.network,
      .interactive = foreground.err < 0,
      .terminal = foreground.err < 0 && ::isatty(STDIN_FILENO) == 1 && ::isatty(STDOUT_FILENO) == 1};
  launch.command.env[runtimes::step_variable] = launch.name;
  const auto is_here = [&](const catalog::Mount& mount) { return mount.target == here; };
  if (!catalog::is_system_folder(here) && std::ranges::none_of(launch.mounts, is_here)) {
    launch.mounts.push_back({here, here});
  }
  return launch;
}

// The terminal sends its own keys to the command too, which may have a use for them.
bool is_from_keyboard(int signal) {
  return (signal == SIGINT || signal == SIGQUIT) && ::tcgetpgrp(STDERR_FILENO) == ::getpgrp();
}

}  // namespace

void wait_for(host::Lease& lease) {
  std::string said;
  while (!lease.try_take()) {
    if (lease.waiting().text != said) say(said = lease.waiting().text);
    pause_or_stop(lease.retry_delay());
  }
}

ForegroundResult run_in_foreground(const ForegroundCommand& foreground, const plan::World& world) {
  plan::ExecutionEnvironment execution = plan::choose_execution_environment(foreground.request, world);
  runtimes::Runtime* runtime = execution.runtime.get();
  runtimes::Launch launch = launch_of(foreground);
  host::LeaseRequest wanted = execution.lease_request;
  launch.unpacked = launch.name;
  launch.spread.cpus = plan::cpus_for(execution, plan::machine_for(foreground.request, execution));
  launch.command.env.emplace("OMP_NUM_THREADS", std::to_string(launch.spread.cpus));
  if (runtime->uses_srun(launch) && !execution.allocation) {
    fail(Fault::usage, "the runtime " + runtime->kind().name + " needs Slurm",
         "name a cluster with --site, or add --scheduler slurm");
  }
  wanted.run = "exec";
  wanted.mark = launch.name;
  plan::complete_launch(launch, execution, host::likely_grant(wanted));
  for (const auto& problems : {execution.problems, runtime->problems(launch)}) {
    if (!problems.empty()) throw Error(Fault::machine, problems.front());
  }
  for (const std::string& warning : execution.warnings) warn(warning);
  hold_signals();
  const fs::path log = user_places(world.environment).cache / "images/exec.log";
  provide_software(execution, foreground.request, world, log);
  plan::complete_launch(launch, execution, host::likely_grant(wanted));
  const UnpackedImage unpacked(*runtime, launch, world.catalog, log);
  std::optional<host::Lease> lease;
  if (host::needs_lease(wanted)) {
    wait_for(lease.emplace(wanted));
    plan::complete_launch(launch, execution, lease->grant());
  }

  const Command command = runtime->wrap(launch);
  Process process(command, {.out = foreground.out,
                            .err = foreground.err,
                            .extra = lease ? lease->descriptor() : -1,
                            .interactive = true});
  while (!process.poll()) {
    if (lease) or_warn([&] { lease->keep(); });
    const int signal = wait_for_signal(std::chrono::seconds(1));
    if (signal == 0 || is_from_keyboard(signal)) continue;
    stop_step(
        {.mark = launch.name, .grace_seconds = catalog::default_grace_seconds},
        [&] { return !process.poll(); }, signal == SIGHUP ? SIGTERM : signal);
  }
  // The lease ends here, so nothing that could still use it may be left.
  if (lease) {
    stop_step(
        {.mark = launch.name, .grace_seconds = catalog::default_grace_seconds}, [] { return false; }, SIGINT);
  }
  if (const Strings discard = runtime->discard(launch.name); process.wait() > 128 && !discard.empty()) {
    capture({discard});
  }
  return {command, process.wait()};
}

}  // namespace molrun::execution
