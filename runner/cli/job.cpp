// molrun job, which the scripts for Slurm call.
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "schedulers/slurm/on_node.hpp"
#include "schedulers/slurm/submission.hpp"

namespace molrun {
namespace {

// As `molrun plan --script` saw it, so that the jobs are the same.
void make_run(const RunFolder& run, const Strings& args, World world) {
  world.environment.erase("SLURM_JOB_ID");
  Wording wording = read_wording("run", {}, args, world);
  wording.request.scheduler = "slurm";
  wording.arguments.options["out"] = {run.path()};
  const Invocation invocation = invocation_of(std::move(wording), world);
  if (!run.holds_run()) run.require_unused();
  adopt(invocation.id, invocation.task, world);
}

}  // namespace

int job_command(const Strings& args, const World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun job NUMBER FOLDER -- RECIPE [INPUT...] [OPTIONS]",
       .description = "Do one job of the run in FOLDER. If there is none yet, make it as molrun run would.",
       .examples = {"molrun plan gromacs-bench --site slurm --script > bench.sh; sbatch bench.sh"},
       .fewest_operands = 2,
       .most_operands = 2,
       .passes_on = true},
      args);
  const auto number = parse_integer(arguments.operands[0]).value_or(0);
  if (number < 1 || number > INT_MAX || !allocation_of(world.environment)) {
    fail(Fault::usage, "this is a job for Slurm to run", "submit its script with sbatch");
  }
  const RunFolder run(absolute_path(arguments.operands[1]));
  if (!run.holds_run()) make_run(run, arguments.passed_on, world);
  const Outcome outcome = run_job(run, static_cast<int>(number), world);
  // A log in the run folder is followed by a molrun that tells the result itself.
  std::error_code ignored;
  if (is_live(outcome.record.status) || is_within(fs::read_symlink("/proc/self/fd/1", ignored), run.path())) {
    return outcome.exit_code;
  }
  return print_outcome(outcome, arguments);
}

}  // namespace molrun
