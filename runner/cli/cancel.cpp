// molrun cancel
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "schedulers/run_control.hpp"

namespace molrun::cli {

int cancel_command(const Strings& args, const plan::World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun cancel RUN",
       .description =
           "Stop a run, as Ctrl-C does, and wait until it has stopped. Its steps get time to write a\n"
           "checkpoint; a second cancel kills them.",
       .examples = {"molrun cancel last", "molrun cancel bench"},
       .fewest_operands = 1,
       .most_operands = 1},
      args);
  print_status(schedulers::cancel_run(arguments.operands[0], world.environment), arguments);
  return 0;
}

}  // namespace molrun::cli
