#include "plan/task.hpp"

#include <fmt/core.h>

#include "plan/inputs.hpp"
#include "plan/sweep.hpp"
#include "plan/variant_needs.hpp"

namespace molrun {
namespace {

WorkloadKind find_workload(const Recipe& recipe, const Workloads& workloads) {
  if (recipe.uses.empty()) return {};
  if (!workloads.contains(recipe.uses)) {
    fail(Fault::usage, fmt::format("{}: 'uses' names no workload: '{}'", recipe.source.string(), recipe.uses),
         suggest(recipe.uses, keys_of(workloads)));
  }
  return workloads.at(recipe.uses);
}

}  // namespace

Task survey(Request request, Recipe recipe, const fs::path& folder, const World& world, bool gpus_elsewhere) {
  const Strings datasets = keys_of(world.catalog.entries(Kind::dataset));
  complete_sweep(request, recipe, datasets);
  if (!request.preferred_variants) {
    request.preferred_variants = preferred_variants(request, recipe, world.catalog);
  }
  if (request.commands.empty()) request.commands = commands_of(request, recipe);
  Request asked = request;
  if (!request.sweep.empty()) request = at_point(request, recipe, 0);
  if (request.image.empty()) request.image = recipe.image;
  if (!request.gpus) request.gpus = recipe.gpus;
  complete_params(request, recipe, datasets);
  for (auto& [name, text] : asked.params) text = request.params.at(name);  // paths are now absolute
  const WorkloadKind kind = find_workload(recipe, world.workloads);
  Task task{.asked = std::move(asked),
            .workload = kind.plan,
            .execution = choose_execution_environment(request, world, gpus_elsewhere)};
  task.facts = {.folder = folder,
                .machine = machine_for(request, task.execution),
                .inputs = locate_inputs(request, recipe, folder, world)};
  task.request = std::move(request);
  task.recipe = std::move(recipe);
  if (kind.survey) task.workload = kind.survey(task, world);
  return task;
}

Recipe reload_recipe(const Request& request, const fs::path& folder) {
  if (is_present(request.recipe)) return load_recipe(request.recipe);
  return load_recipe(recipe_folder(folder) / request.recipe.filename());
}

}  // namespace molrun
