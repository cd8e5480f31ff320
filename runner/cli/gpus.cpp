// molrun gpus
#include <unistd.h>

#include <csignal>
#include <thread>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "host/sysfs.hpp"
#include "report/gpu_table.hpp"
#include "report/terminal.hpp"
#include "support/console.hpp"

namespace molrun {
namespace {

std::string describe(const GpuSurvey& survey) {
  return survey.gpus.empty() ? "no AMD GPU found\n" : render_table(gpu_table(survey.gpus));
}

// Until a signal ends molrun.
[[noreturn]] void watch(const fs::path& root) {
  const std::string new_page = ::isatty(STDOUT_FILENO) == 1 ? "\x1b[H\x1b[J" : "\n";
  const Machine machine = read_machine();
  std::signal(SIGPIPE, SIG_DFL);  // also when its reader has gone, whatever the parent chose
  while (true) {
    print(join({new_page + local_time(timestamp()) + "  " + describe_load(read_load(), machine),
                describe(survey_gpus(root))},
               "\n\n"));
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
}

}  // namespace

int gpus_command(const Strings& args, const World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun gpus [--watch]",
       .description = "Show this machine's AMD GPUs, and who is using them. ROCm need not be installed.",
       .options = {{"watch", "", "Keep it up to date, beside CPU load and free memory, until Ctrl-C"}},
       .examples = {"molrun gpus", "molrun gpus --watch"},
       .most_operands = 0},
      args);
  if (arguments.flag("watch") && arguments.flag("json")) {
    fail(Fault::usage, "--watch never ends, and --json prints one document", "give one of them");
  }
  const fs::path root = system_root(world.environment);
  const GpuSurvey survey = survey_gpus(root);
  for (const std::string& warning : survey.warnings) warn(warning);
  if (arguments.flag("watch")) watch(root);
  print(arguments.flag("json") ? gpus_json(survey) : describe(survey));
  return 0;
}

}  // namespace molrun
