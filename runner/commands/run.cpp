#include "commands/run.hpp"

#include "schedulers/scheduler.hpp"
#include "schedulers/slurm/interactive.hpp"

namespace molrun {

RunResult run_recipe(const ChosenRecipe& chosen, const RunOptions& options, const World& world) {
  Request request = build_request(chosen, options, world);
  if (const auto exit_code = move_to_node(request, with_command("run", options.command_line), world)) {
    return RanOnNode{*exit_code};
  }
  NewRun run = survey_new_run(std::move(request), chosen, options, world);
  return start_run(run.id, std::move(run.task), world, options.detach);
}

}  // namespace molrun
