// molrun exec
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "cli/settings.hpp"
#include "execution/foreground.hpp"
#include "plan/cluster_fit.hpp"
#include "schedulers/slurm/interactive.hpp"

namespace molrun {

int exec_command(const Strings& args, const World& world) {
  Usage usage{
      .synopsis = "molrun exec IMAGE [OPTIONS] [-- COMMAND...]",
      .description =
          "Run a command in an image, or a shell without one. It starts in the current folder, which it\n"
          "may write to, and sees the site's storage. The exit code is the command's.\n"
          "On a cluster's login node, it first gets an interactive allocation.",
      .options = setting_options(),
      .examples = {"molrun exec gromacs -- gmx check -f traj.xtc", "molrun exec pytorch --gpus 1 -- python3",
                   "molrun exec gromacs --bind /data:/data:ro"},
      .fewest_operands = 1,
      .unknown_option_hint = "if it is the command's, put -- before the command"};
  usage.options.push_back({"network", "", "Allow the network"});
  const Arguments arguments = parse_arguments(usage, args);
  const bool json = arguments.flag("json");
  ForegroundCommand foreground{.request = read_settings(arguments, world),
                .argv = {arguments.operands.begin() + 1, arguments.operands.end()},
                .network = arguments.flag("network"),
                .out = json ? STDERR_FILENO : -1};
  foreground.request.image = read_image(arguments.operands[0], world);
  foreground.request.commands = foreground.argv;
  // The host runtime needs no image, but a wrong name here means that the command is mistyped.
  if (const Request& request = foreground.request;
      !request.site.environments.contains(request.image) && !request.site.images.contains(request.image)) {
    std::ignore = world.catalog.variants(request.image);
  }
  if (is_remote(foreground.request, world.environment)) {
    learn_cluster(foreground.request, world.environment);
    return run_interactively(foreground.request, with_command("exec", args), world);
  }
  if (const auto moved = move_to_node(foreground.request, with_command("exec", args), world)) return *moved;
  const auto [command, exit_code] = run_in_foreground(foreground, world);
  if (json) print(exec_json(command, exit_code));
  return exit_code;
}

}  // namespace molrun
