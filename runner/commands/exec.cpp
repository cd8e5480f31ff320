#include "commands/exec.hpp"

#include <tuple>

#include "classes/limits.hpp"
#include "plan/gpu_offer.hpp"
#include "schedulers/scheduler.hpp"

namespace molrun::commands {

std::variant<execution::ForegroundResult, RanOnNode> exec_in_image(const ExecCommand& command,
                                                                   const plan::World& world) {
  plan::Request request = resolve_settings(command.settings, world);
  request.image = read_image(command.image, world);
  request.commands = command.argv;
  // The host runtime needs no image, but a wrong name here means that the command is mistyped.
  if (!request.site.environments.contains(request.image) && !request.site.images.contains(request.image)) {
    std::ignore = world.catalog.variants(request.image);
  }
  const Strings args = with_command("exec", command.command_line);
  const schedulers::Scheduler& scheduler = schedulers::scheduler_named(request.scheduler);
  scheduler.inspect_cluster(request, world.environment);
  if (!request.gpus && request.all_gpus) request.gpus = plan::count_all_gpus(request, world.environment);
  classes::keep_to_class_cpus(request);
  classes::require_class_limits(request);
  if (const auto exit_code = scheduler.run_on_node(request, args, world, true)) return RanOnNode{*exit_code};
  return execution::run_in_foreground(
      {.request = request, .argv = command.argv, .network = command.network, .out = command.out}, world);
}

}  // namespace molrun::commands
