// molrun status
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "execution/run_index.hpp"
#include "schedulers/run_control.hpp"

namespace molrun::cli {

int status_command(const Strings& args, const plan::World& world) {
  const Arguments arguments =
      parse_arguments({.synopsis = "molrun status [RUN]",
                       .description = "Show a run's state, its progress and the time left. RUN is its "
                                      "folder, its id, or last, which is the default.",
                       .examples = {"molrun status", "molrun status bench --json"},
                       .most_operands = 1},
                      args);
  print_status(schedulers::observe(execution::RunIndex(world.environment).find(arguments.operand(0, "last"))),
               arguments);
  return 0;
}

}  // namespace molrun::cli
