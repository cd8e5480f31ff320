#include "commands/run.hpp"

#include "schedulers/run_control.hpp"
#include "schedulers/scheduler.hpp"

namespace molrun::commands {

RunResult run_recipe(const ChosenRecipe& chosen, const RunOptions& options, const plan::World& world) {
  plan::Request request = build_request(chosen, options, world);
  if (const auto exit_code =
          schedulers::scheduler_named(request.scheduler)
              .run_on_node(request, with_command("run", options.command_line), world, false)) {
    return RanOnNode{*exit_code};
  }
  NewRun run = survey_new_run(std::move(request), chosen, options, world);
  return schedulers::start_run(run.id, std::move(run.task), world, options.detach);
}

}  // namespace molrun::commands
