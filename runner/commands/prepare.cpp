#include "commands/prepare.hpp"

#include <algorithm>

#include "classes/enrolment.hpp"
#include "execution/provision.hpp"
#include "plan/child_runs.hpp"
#include "plan/plan.hpp"
#include "schedulers/run_control.hpp"
#include "store/datasets.hpp"
#include "support/places.hpp"
#include "support/signals.hpp"

namespace molrun {
namespace {

// Runs the recipe, without GPUs, as far as its step that fills a cache. Returns the name of that step, if it
// has one.
std::string fill_caches(const NewRun& run, const World& world) {
  const Task& task = run.task;
  const std::vector<Step> steps = task.recipe.uses.empty() ? std::vector<Step>{} : make_plan(task).steps;
  const auto step = std::ranges::find_if(steps, &Step::fills_cache);
  if (step == steps.end()) return "";
  Request request = task.asked;
  request.until = step->name;
  request.gpus = 0;
  exempt_from_class(request);
  if (const ImageChain& chain = task.execution.image;
      !chain.empty() && !chain.front().image.variant.empty()) {
    request.image = full_name(chain.front().image);
  }
  const Outcome outcome =
      start_run(run.id, survey(request, task.recipe, task.facts.folder, world), world, false);
  if (outcome.exit_code > 128) throw Stopped(outcome.exit_code - 128);
  if (outcome.record.error) throw Error(Fault::work, *outcome.record.error);
  return step->name;
}

void require_preparable(const Task& task) {
  const ExecutionEnvironment& execution = task.execution;
  if (task.request.gpus > 0 && execution.lease_request.candidates.empty() && !execution.image.empty() &&
      !execution.image.front().image.variant.empty() && !contains(task.request.image, "@")) {
    fail(Fault::machine, "which image fits depends on the GPU, and its model is not known here",
         "name a --site that has one, or a variant with --image NAME@VARIANT; --gpus 0 prepares for the CPU");
  }
  if (execution.unpreparable) throw Error(Fault::machine, *execution.unpreparable);
}

// Gets the image or the Python environment, and adds its row to `ready`.
void prepare_software(ExecutionEnvironment execution, const Request& request, const World& world,
                      Table& ready) {
  execution.image_is_settled = true;
  const fs::path log = user_places(world.environment).cache / "images/prepare.log";
  const auto image_id = provide_software(execution, request, world, log);
  const ImageStore* engine = execution.runtime->images();
  if (image_id && engine != nullptr && engine->is_per_user() && !execution.stores.shared.empty() &&
      is_within(execution.stores.destination(""), execution.stores.shared)) {
    share_image(execution, world, log);
  }
  Strings row;
  if (image_id) {
    const auto& [image, reference] = execution.image.front();
    row = {"image", full_name(image),
           execution.image_file.empty() ? reference : execution.image_file.string()};
  }
  if (!execution.setup.uv.packages.empty()) row = {"environment", request.image, execution.setup.venv};
  if (!row.empty() && std::ranges::find(ready.rows, row) == ready.rows.end()) ready.rows.push_back(row);
}

}  // namespace

Table prepare_recipe(ChosenRecipe chosen, RunOptions options, bool agreed, const World& world) {
  for (Param& param : chosen.recipe.params) param.required = false;
  options.may_lack_inputs = true;
  Request request = build_request(chosen, options, world);
  const auto class_umask = prepare_class(chosen.course, world.catalog);
  NewRun run = survey_new_run(std::move(request), chosen, options, world);
  Task& task = run.task;
  hold_signals();
  std::vector<Task> tasks{task};
  if (!task.recipe.children.empty()) {
    for_each_planned_run(task, world, [&](const PlannedRun& each) {
      if (!each.task.request.parent.empty()) tasks.push_back(each.task);
    });
  }
  for (const Task& each : tasks) require_preparable(each);
  provide_datasets(task, world, agreed);

  Table ready{.header = {"kind", "name", "place"}};
  for (const Task& each : tasks) {
    prepare_software(each.execution, each.request, world, ready);
    for (const auto& [name, execution] : each.step_images)
      prepare_software(execution, each.request, world, ready);
  }
  for (const Input& input : task.facts.inputs) {
    const std::string given = variable(task.request.params, input.name);
    if (!given.empty() && !given.starts_with('/')) ready.rows.push_back({"dataset", given, input.source});
  }
  for (const std::string& name : provide_downloads(task, world, agreed)) {
    ready.rows.push_back(
        {"dataset", name, dataset_destination(world.catalog.dataset(name), task.execution.stores)});
  }
  if (const std::string step = fill_caches(run, world); !step.empty()) {
    ready.rows.push_back({"step", step, task.facts.folder});
  }
  return ready;
}

}  // namespace molrun
