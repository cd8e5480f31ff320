// molrun job, which the scripts for Slurm call.
#include "commands/job.hpp"

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"

namespace molrun::cli {

int job_command(const Strings& args, const plan::World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun job NUMBER FOLDER -- RECIPE [INPUT...] [OPTIONS]",
       .description =
           "Run one Slurm job of the run in FOLDER. molrun's batch scripts call this command for you.\n"
           "If FOLDER holds no run yet, the run is created as molrun run would create it.\n"
           "If NUMBER is the word image, get the image that FOLDER describes instead.",
       .examples = {"molrun plan gromacs-bench --site slurm --script > bench.sh; sbatch bench.sh"},
       .fewest_operands = 2,
       .most_operands = 2,
       .passes_on = true},
      args);
  if (arguments.operands[0] == "image") {
    return commands::do_image_job(absolute_path(arguments.operands[1]), world);
  }
  const auto number = parse_integer(arguments.operands[0]).value_or(0);
  commands::require_job(number, world.environment);
  const execution::RunFolder run(absolute_path(arguments.operands[1]));
  if (!run.holds_run()) {
    const ParsedRunCommand parsed = parse_run_command("run", {}, arguments.passed_on, world);
    commands::create_run_for_script(run, parsed.chosen, parsed.options, world);
  }
  const auto [outcome, should_print] = commands::do_job(run, static_cast<int>(number), world);
  return should_print ? print_outcome(outcome, arguments) : outcome.exit_code;
}

}  // namespace molrun::cli
