#include "plan/task.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plan/gpu_offer.hpp"
#include "plan/inputs.hpp"
#include "plan/sweep.hpp"
#include "plan/variant_needs.hpp"

namespace molrun::plan {
namespace {

bool uses_recipe_image(const catalog::Recipe& recipe) {
  return !recipe.uses.empty() || std::ranges::any_of(recipe.steps, [](const catalog::StepSpec& step) {
    return !step.call && step.image.empty() && !step.is_analysis;
  });
}

// A recipe of analyses alone has always been given an image.
bool needs_image(const Request& asked, const catalog::Recipe& recipe) {
  const bool is_composed = std::ranges::any_of(
      recipe.steps, [](const catalog::StepSpec& step) { return step.call || !step.image.empty(); });
  if (!is_composed || uses_recipe_image(recipe)) return true;
  if (asked.image.empty() && find_named(asked.sweep, "image") == nullptr) return false;
  fail(Fault::usage, "--image would have no effect, since each step of " + recipe.name + " has its own",
       "leave the option out; 'images' in your configuration replaces an image by its name");
}

void add_step_image(Task& task, const std::string& image, bool uses_gpus, const World& world) {
  if (task.step_images.contains(image)) return;
  Request request = task.request;
  request.image = image;
  if (!uses_gpus) request.gpus = 0;
  task.step_images.emplace(
      image, choose_execution_environment(request, world, {.gpus_elsewhere = task.gpus_elsewhere}));
}

void choose_step_images(Task& task, const World& world) {
  std::map<std::string, bool> may_use_gpus;
  for (const catalog::StepSpec& step : task.recipe.steps) {
    if (step.image.empty() || step.call || parse_bool(variable(task.request.params, step.when)) == false) {
      continue;
    }
    may_use_gpus[step.image] |= !step.gpus || step.gpus->fill([](const std::string&) { return "?"; }) != "0";
  }
  for (const auto& [image, uses_gpus] : may_use_gpus) add_step_image(task, image, uses_gpus, world);
}

// Returns the workload's reason. What `asked` keeps of the choice holds for its other points, and on a
// resume.
std::string let_workload_choose_image(Request& request, Request& asked, const catalog::Recipe& recipe,
                                      const World& world) {
  const auto workload = world.workloads.find(recipe.uses);
  if (workload == world.workloads.end() || !workload->second.choose_image) return "";
  const ImageChoice choice = workload->second.choose_image(request, all_targets(asked), world);
  if (request.image.empty()) request.image = choice.image;
  if (choice.is_kept) asked.image = request.image;
  for (const auto& [name, text] : choice.params) {
    request.params[name] = text;
    if (find_named(asked.sweep, name) == nullptr) asked.params[name] = text;
  }
  return choice.reason;
}

template <typename Item, typename Text = std::identity>
std::vector<Item> gather(const Task& task, std::vector<Item> ExecutionEnvironment::*list,
                         const std::vector<Item>& of_workload, Text text = {}) {
  std::vector<Item> all = task.execution.*list;
  for (const auto& [image, execution] : task.step_images) {
    for (const Item& item : execution.*list) {
      if (std::ranges::find(all, std::invoke(text, item), text) == all.end()) all.push_back(item);
    }
  }
  all.insert(all.end(), of_workload.begin(), of_workload.end());
  return all;
}

}  // namespace

Task survey(Request request, catalog::Recipe recipe, const fs::path& folder, const World& world,
            bool gpus_elsewhere) {
  const Strings datasets = keys_of(world.catalog.entries(catalog::Kind::dataset));
  complete_sweep(request, recipe, datasets);
  if (request.commands.empty()) request.commands = commands_of(request, recipe);
  if (!request.gpus && (request.all_gpus || recipe.all_gpus)) {
    request.all_gpus = true;
    request.gpus = count_all_gpus(request, world.environment, gpus_elsewhere);
  }
  Request asked = request;
  if (!request.sweep.empty()) request = at_point(request, recipe, 0);
  if (!request.gpus) request.gpus = recipe.gpus;
  std::string reason_for_image = let_workload_choose_image(request, asked, recipe, world);
  if (!asked.preferred_variants) {
    request.preferred_variants = asked.preferred_variants = preferred_variants(asked, recipe, world.catalog);
  }
  if (request.image.empty()) request.image = recipe.image;
  // A recipe that takes all the GPUs there are also runs on a node that has lost one.
  if (recipe.all_gpus && request.all_gpus && !gpus_elsewhere) {
    request.gpus =
        std::min(*request.gpus, count_visible_gpus(request, world.environment).value_or(*request.gpus));
  }
  complete_params(request, recipe, datasets);
  for (auto& [name, text] : asked.params) text = request.params.at(name);  // paths are now absolute
  const ExecutionNeeds needs{.gpus_elsewhere = gpus_elsewhere, .has_image = needs_image(asked, recipe)};
  Task task{.asked = std::move(asked),
            .execution = choose_execution_environment(request, world, needs),
            .reason_for_image = std::move(reason_for_image),
            .gpus_elsewhere = gpus_elsewhere};
  task.facts = {.folder = folder,
                .machine = machine_for(request, task.execution),
                .inputs = locate_inputs(request, recipe, folder, world)};
  task.request = std::move(request);
  task.recipe = std::move(recipe);
  choose_step_images(task, world);
  inspect_workload(task, world);
  return task;
}

void inspect_workload(Task& task, const World& world) {
  const catalog::Recipe& recipe = task.recipe;
  if (recipe.uses.empty()) return;
  if (!world.workloads.contains(recipe.uses)) {
    fail(Fault::usage, fmt::format("{}: 'uses' names no workload: '{}'", recipe.source.string(), recipe.uses),
         suggest(recipe.uses, keys_of(world.workloads)));
  }
  const WorkloadKind& kind = world.workloads.at(recipe.uses);
  if (!task.request.awaits_results) {
    task.workload = kind.inspect(task, world);
    apply_inspection(task);
  } else if (kind.foresee_images) {
    task.workload.images = kind.foresee_images(task.request);
  }
  for (const std::string& image : task.workload.images) add_step_image(task, image, false, world);
}

void apply_inspection(Task& task) {
  std::ranges::copy(task.workload.inputs, std::back_inserter(task.facts.inputs));
  for (const auto& [name, text] : task.workload.defaults) task.request.params[name] = text;
}

Request request_for_image(const Task& task, const std::string& step_image) {
  Request request = task.request;
  request.image = step_image;
  request.gpus = task.step_images.at(step_image).lease_request.gpus;
  return request;
}

const ExecutionEnvironment& execution_of(const Task& task, const Step& step) {
  return step.image.empty() || step.call ? task.execution : task.step_images.at(step.image);
}

Strings notes_of(const Task& task) {
  Strings notes = gather(task, &ExecutionEnvironment::notes, task.workload.notes);
  if (!task.reason_for_image.empty()) notes.insert(notes.begin(), task.reason_for_image);
  return notes;
}

Strings warnings_of(const Task& task) {
  return gather(task, &ExecutionEnvironment::warnings, task.workload.warnings);
}

std::vector<Problem> problems_of(const Task& task) {
  return gather(task, &ExecutionEnvironment::problems, task.workload.problems, &Problem::message);
}

catalog::Recipe reload_recipe(const Request& request, const fs::path& folder,
                              const catalog::Catalog& catalog) {
  if (is_present(request.recipe)) return catalog.recipe(request.recipe);
  return catalog::load_recipe(recipe_folder(folder) / request.recipe.filename());
}

}  // namespace molrun::plan
