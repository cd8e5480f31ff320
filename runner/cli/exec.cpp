// molrun exec
#include "commands/exec.hpp"

#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "cli/settings.hpp"

namespace molrun::cli {

int exec_command(const Strings& args, const plan::World& world) {
  Usage usage{
      .synopsis = "molrun exec IMAGE [OPTIONS] [-- COMMAND...]",
      .description =
          "Run a command in a container image, or open a shell there if you give no command. The command\n"
          "starts in the current folder, can write to it, and sees the site's storage. molrun exits with\n"
          "the command's exit code. On a cluster's login node, molrun first gets an interactive allocation.",
      .options = setting_options(),
      .examples = {"molrun exec gromacs -- gmx check -f traj.xtc", "molrun exec pytorch --gpus 1 -- python3",
                   "molrun exec gromacs --bind /data:/data:ro"},
      .fewest_operands = 1,
      .unknown_option_hint = "if the option is meant for the command, put -- before the command"};
  usage.options.push_back({"network", "", "Let the command use the network"});
  const Arguments arguments = parse_arguments(usage, args);
  const bool json = arguments.flag("json");
  const auto result =
      commands::exec_in_image({.settings = read_setting_options(arguments),
                               .image = arguments.operands[0],
                               .argv = {arguments.operands.begin() + 1, arguments.operands.end()},
                               .network = arguments.flag("network"),
                               .out = json ? STDERR_FILENO : -1,
                               .command_line = args},
                              world);
  if (const auto* on_node = std::get_if<commands::RanOnNode>(&result)) return on_node->exit_code;
  const auto& [command, exit_code] = std::get<execution::ForegroundResult>(result);
  if (json) print(exec_json(command, exit_code));
  return exit_code;
}

}  // namespace molrun::cli
