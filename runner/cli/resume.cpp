// molrun resume
#include "commands/resume.hpp"

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "cli/settings.hpp"

namespace molrun::cli {

int resume_command(const Strings& args, const plan::World& world) {
  Usage usage{.synopsis = "molrun resume RUN",
              .description =
                  "Continue a run. Steps that succeeded are skipped, unless their command or inputs "
                  "have changed.",
              .options = slurm_options(),
              .examples = {"molrun resume last", "molrun resume bench --time 4h"},
              .fewest_operands = 1,
              .most_operands = 1,
              .unknown_option_hint =
                  "resume cannot change a run's parameters: start a new run, or see molrun extend --help"};
  usage.options.insert(usage.options.begin(),
                       {{"force", "", "Resume even if the run is still marked as running on another machine"},
                        until_option(),
                        plan_option(),
                        detach_option()});
  const Arguments arguments = parse_arguments(usage, args);
  const commands::ResumeCommand command{.run = arguments.operands[0],
                                        .options = {.force = arguments.flag("force"),
                                                    .detach = arguments.flag("detach"),
                                                    .slurm = read_job_options(arguments),
                                                    .until = arguments.last("until")},
                                        .only_plan = arguments.flag("plan"),
                                        .command_line = args};
  return print_result(commands::resume_named_run(command, world), arguments);
}

}  // namespace molrun::cli
