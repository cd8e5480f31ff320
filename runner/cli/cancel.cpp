// molrun cancel
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "execution/run_index.hpp"
#include "schedulers/scheduler.hpp"

namespace molrun {

int cancel_command(const Strings& args, const World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun cancel RUN",
       .description =
           "Stop a run, as Ctrl-C does, and wait until it has stopped. Its steps get time to write a\n"
           "checkpoint; a second cancel kills them.",
       .examples = {"molrun cancel last", "molrun cancel bench"},
       .fewest_operands = 1,
       .most_operands = 1},
      args);
  print_status(cancel_run(RunIndex(world.environment).find(arguments.operands[0])), arguments);
  return 0;
}

}  // namespace molrun
