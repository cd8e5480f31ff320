// molrun extend
#include "commands/extend.hpp"

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "cli/settings.hpp"

namespace molrun::cli {

int extend_command(const Strings& args, const plan::World& world) {
  Usage usage{.synopsis = "molrun extend RUN --length NS",
              .description =
                  "Continue a finished simulation from its checkpoint, in the same run folder. The whole\n"
                  "trajectory is then analysed again.",
              .options = slurm_options(),
              .examples = {"molrun extend last --length 200", "molrun extend md --length 1000 --time 24h"},
              .fewest_operands = 1,
              .most_operands = 1};
  usage.options.insert(
      usage.options.begin(),
      {{"length", "NS", "The new total length in ns, including what has already been simulated"},
       plan_option(),
       detach_option()});
  const Arguments arguments = parse_arguments(usage, args);
  if (!arguments.has("length")) {
    fail(Fault::usage, "--length is missing", "give the new total in ns, as in --length 200");
  }
  const catalog::Param rule{.name = "length", .type = catalog::ParamType::number, .min = 0.00002, .max = 1e6};
  const Value length =
      at_place("--length", [&] { return catalog::parse_value(rule, arguments.last("length")); });
  const commands::ResumeCommand command{.run = arguments.operands[0],
                                        .options = {.detach = arguments.flag("detach"),
                                                    .slurm = read_job_options(arguments),
                                                    .extended_length = to_number(length)},
                                        .only_plan = arguments.flag("plan"),
                                        .command_line = args};
  return print_result(commands::extend_named_run(command, world), arguments);
}

}  // namespace molrun::cli
