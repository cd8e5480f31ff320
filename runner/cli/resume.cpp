// molrun resume
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "execution/run_index.hpp"

namespace molrun {

int resume_command(const Strings& args, const World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun resume RUN",
       .description = "Carry on with a run. Steps that succeeded are skipped, unless their command or inputs "
                      "have changed.",
       .options = {{"force", "", "Take over a run that another machine left marked as running"},
                   detach_option()},
       .examples = {"molrun resume last", "molrun resume bench"},
       .fewest_operands = 1,
       .most_operands = 1},
      args);
  const RunFolder run = RunIndex(world.environment).find(arguments.operands[0]);
  return print_outcome(resume_run(run, world, arguments.flag("force"), arguments.flag("detach")), arguments);
}

}  // namespace molrun
