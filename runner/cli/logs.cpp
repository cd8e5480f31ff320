// molrun logs
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "execution/run_index.hpp"
#include "schedulers/run_control.hpp"

namespace molrun::cli {

int logs_command(const Strings& args, const plan::World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun logs [RUN [STEP]] [--follow]",
       .description =
           "Print the output of all steps of a run, or of one STEP. RUN is a run's folder, its id, or\n"
           "last for your latest run, which is the default.",
       .options = {{.name = "follow",
                    .help = "Keep printing until the run ends",
                    .spellings = "-f,--follow"}},
       .examples = {"molrun logs --follow", "molrun logs last mdrun-1"},
       .most_operands = 2},
      args);
  const execution::RunFolder run = execution::RunIndex(world.environment).find(arguments.operand(0, "last"));
  const std::string step = arguments.operand(1, "");
  schedulers::Watcher watcher(run);
  const auto look = [&] { return watcher.look(); };
  if (!arguments.flag("json")) {
    execution::read_logs(run, look, step, arguments.flag("follow"), print_as_it_is);
    return 0;
  }
  if (arguments.flag("follow")) {
    execution::read_logs(run, look, step, true,
                         [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); });
  }
  print(logs_json(execution::logs_of(run, look(), step)));
  return 0;
}

}  // namespace molrun::cli
