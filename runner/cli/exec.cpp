// molrun exec
#include <unistd.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "store/images.hpp"
#include "support/hash.hpp"
#include "support/places.hpp"
#include "support/process.hpp"
#include "support/signals.hpp"

namespace molrun {
namespace {

Launch launch_for(const Request& request, const Arguments& arguments) {
  const fs::path here = fs::current_path();
  const Strings command(arguments.operands.begin() + 1, arguments.operands.end());
  Launch launch{
      .command = {command.empty() ? Strings{"sh", "-c", "command -v bash >/dev/null && exec bash; exec sh"}
                                  : command,
                  request.env},
      .name = "molrun-exec-" + random_hex(8),
      .directory = here,
      .mounts = request.binds,
      .network = arguments.flag("network"),
      .interactive = true,
      .terminal = ::isatty(STDIN_FILENO) == 1 && ::isatty(STDOUT_FILENO) == 1};
  // A system folder of the host's would hide the image's own.
  const bool is_system =
      is_one_of(here.string(), {"/", "/bin", "/etc", "/lib", "/usr", "/usr/bin", "/usr/lib"});
  const auto is_here = [&](const Mount& mount) { return mount.target == here; };
  if (!is_system && std::ranges::none_of(launch.mounts, is_here)) launch.mounts.push_back({here, here});
  return launch;
}

}  // namespace

int exec_command(const Strings& args, const World& world) {
  Usage usage{
      .synopsis = "molrun exec IMAGE [OPTIONS] [-- COMMAND...]",
      .description =
          "Run a command in an image, or a shell without one. It starts in the current folder, which it\n"
          "may write to, and sees the site's storage. The exit code is the command's.",
      .options = setting_options(),
      .examples = {"molrun exec gromacs -- gmx check -f traj.xtc",
                   "molrun exec gromacs --bind /data:/data:ro"},
      .fewest_operands = 1};
  usage.options.push_back({"network", "", "Allow the network"});
  const Arguments arguments = parse_arguments(usage, args);
  Request request = read_settings(arguments, world);
  request.image = arguments.operands[0];
  const auto [runtime, image] = choose_software(request, world);
  Launch launch = launch_for(request, arguments);
  for (const auto& problems : {missing_resources(request, {}), runtime->problems(launch)}) {
    if (!problems.empty()) throw Error(Fault::machine, problems.front());
  }

  hold_signals();
  if (ImageStore* store = runtime->images()) {
    launch.image = image.front().reference;
    provide_image(image, *store, world.environment, user_places(world.environment).cache / "images/exec.log");
  }
  const Command command = runtime->wrap(launch);
  const bool json = arguments.flag("json");
  const int exit_code = run_in_foreground(command, json ? STDERR_FILENO : STDOUT_FILENO);
  if (json) print(exec_json(command, exit_code));
  return exit_code;
}

}  // namespace molrun
