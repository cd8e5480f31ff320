#include "schedulers/slurm/interactive.hpp"

#include <unistd.h>

#include <algorithm>

#include "execution/provision.hpp"
#include "plan/cluster_fit.hpp"
#include "run_report/run_report.hpp"
#include "schedulers/scheduler.hpp"
#include "schedulers/slurm/jobs.hpp"
#include "support/console.hpp"
#include "support/places.hpp"
#include "support/process.hpp"
#include "support/signals.hpp"

namespace molrun::schedulers {
namespace {

int run_through_srun(Strings srun, const plan::Request& request, const Strings& args) {
  if (::isatty(STDIN_FILENO) == 1 && ::isatty(STDOUT_FILENO) == 1) srun.emplace_back("--pty");
  srun.push_back(own_path());
  append(srun, args);
  hold_signals();
  Process process({srun, {{"MOLRUN_SITE", request.site.file}, {"MOLRUN_RUNTIME", request.runtime}}},
                  {.interactive = true});
  while (!process.poll()) {
    // The terminal sends its keys to srun too.
    if (const int signal = wait_for_signal(std::chrono::hours(1));
        signal != 0 && (signal != SIGINT || ::isatty(STDIN_FILENO) != 1)) {
      process.signal(SIGTERM);
    }
  }
  return process.wait();
}

}  // namespace

int run_interactively(const plan::Request& request, const Strings& args, const plan::World& world) {
  plan::ExecutionEnvironment execution = plan::choose_execution_environment(request, world);
  if (!execution.problems.empty()) throw Error(Fault::machine, execution.problems.front());
  for (const fs::path& path : {own_path(), fs::current_path()}) {
    if (const auto problem =
            plan::why_unseen(path, "use shared storage", request, execution.lease_request.root)) {
      throw Error(Fault::machine, *problem);
    }
  }
  hold_signals();
  scheduler_named(request.scheduler).provide_on_node(execution, request, world);
  execution::provide_software(execution, request, world,
                              user_places(world.environment).cache / "images/exec.log");
  execution::Job job{.cpus = plan::compute_node(request).usable_cpus};
  job.billed_gpus = plan::billed_gpus(request, request.gpus.value_or(0), job.cpus);
  say("asking Slurm for " + run_report::describe_resources(job));
  Strings srun{"srun", "--job-name=molrun-exec"};
  append(srun, resource_options(request, job));
  append(srun, request.slurm.sbatch_args);
  return run_through_srun(srun, request, args);
}

std::optional<int> move_to_node(const plan::Request& request, const Strings& args, const plan::World& world) {
  const auto allocation = host::allocation_of(world.environment);
  if (!allocation || allocation->on_node) return std::nullopt;
  const std::string held = variable(world.environment, "SLURM_JOB_CPUS_PER_NODE");
  int cpus = static_cast<int>(parse_integer(held.substr(0, held.find_first_of("(,"))).value_or(1));
  if (!request.cpus) cpus = std::min(cpus, allocation->requested_cpus.value_or(cpus));
  // All that the job holds there, for the molrun on the node to choose from.
  const int gpus = host::ask_job_gpus(*allocation, world.environment).value_or(host::JobGpus{}).held;
  Strings srun = gpus > 0 ? host::srun_with_gpus(gpus) : Strings{"srun"};
  append(srun, {"--overlap", "--nodes=1", "--ntasks=1", "--relative=0", "--preserve-env", "--mpi=none",
                "--cpus-per-task=" + std::to_string(cpus)});
  return run_through_srun(srun, request, args);
}

}  // namespace molrun::schedulers
