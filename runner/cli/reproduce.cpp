// molrun reproduce
#include "commands/reproduce.hpp"

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"

namespace molrun::cli {

int reproduce_command(const Strings& args, const plan::World& world) {
  Usage usage{.synopsis = "molrun reproduce RUN [OPTIONS]",
              .description =
                  "Repeat an earlier run with the same recipe, inputs, parameters and image. Then show what\n"
                  "differs between the two runs, and whether their results agree.",
              .options = run_options(),
              .examples = {"molrun reproduce last", "molrun reproduce ~/from-a-colleague --site aac-mi355x"},
              .fewest_operands = 1,
              .most_operands = 1};
  std::erase_if(usage.options, [](const Option& option) { return option.name == "sweep"; });
  usage.options.push_back(
      {"allow-changed-inputs", "", "Run even if an input file has changed since the original run"});
  usage.options.push_back(plan_option());
  const Arguments arguments = parse_arguments(usage, args);
  const commands::ReproduceCommand command{.run = arguments.operands[0],
                                           .options = read_run_options(arguments, args),
                                           .allow_changed_inputs = arguments.flag("allow-changed-inputs"),
                                           .only_plan = arguments.flag("plan")};
  return print_result(commands::reproduce_run(command, world), arguments);
}

}  // namespace molrun::cli
