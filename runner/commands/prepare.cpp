#include "commands/prepare.hpp"

#include <algorithm>

#include "classes/enrolment.hpp"
#include "execution/provision.hpp"
#include "plan/child_runs.hpp"
#include "plan/plan.hpp"
#include "schedulers/run_control.hpp"
#include "schedulers/scheduler.hpp"
#include "store/datasets.hpp"
#include "support/places.hpp"
#include "support/signals.hpp"

namespace molrun::commands {
namespace {

// Runs the recipe, without GPUs, as far as its last step that fills a cache. Returns the name of that step,
// if it has one.
std::string fill_caches(const NewRun& run, const plan::World& world) {
  const plan::Task& task = run.task;
  const std::vector<plan::Step> steps =
      task.recipe.uses.empty() ? std::vector<plan::Step>{} : plan::make_plan(task).steps;
  const auto step = std::find_if(steps.rbegin(), steps.rend(), std::mem_fn(&plan::Step::fills_cache));
  if (step == steps.rend()) return "";
  plan::Request request = task.asked;
  request.until = step->name;
  request.gpus = 0;
  classes::exempt_from_class(request);
  if (const store::ImageChain& chain = task.execution.image;
      !chain.empty() && !chain.front().image.variant.empty()) {
    request.image = catalog::full_name(chain.front().image);
  }
  const runs::Outcome outcome = schedulers::start_run(
      run.id, plan::survey(request, task.recipe, task.facts.folder, world), world, false);
  if (outcome.exit_code > 128) throw Stopped(outcome.exit_code - 128);
  if (outcome.record.error) throw Error(Fault::work, *outcome.record.error);
  return step->name;
}

void require_preparable(const plan::Task& task) {
  const plan::ExecutionEnvironment& execution = task.execution;
  if (task.request.gpus > 0 && execution.lease_request.candidates.empty() && !execution.image.empty() &&
      !execution.image.front().image.variant.empty() && !contains(task.request.image, "@")) {
    fail(Fault::machine, "the image depends on the GPU model, which is not known on this machine",
         "name a --site that has one, or a variant with --image NAME@VARIANT; --gpus 0 prepares for the CPU");
  }
  if (execution.unpreparable) throw Error(Fault::machine, *execution.unpreparable);
}

// Gets the image or the Python environment, and adds its row to `ready`.
void prepare_software(plan::ExecutionEnvironment execution, const plan::Request& request,
                      const plan::World& world, Table& ready) {
  execution.image_is_settled = true;
  schedulers::scheduler_named(request.scheduler).provide_on_node(execution, request, world);
  const fs::path log = user_places(world.environment).cache / "images/prepare.log";
  const auto image_id = execution::provide_software(execution, request, world, log);
  const runtimes::ImageStore* engine = execution.runtime->images();
  if (image_id && engine != nullptr && engine->is_per_user() && !execution.stores.shared.empty() &&
      is_within(execution.stores.destination(""), execution.stores.shared)) {
    execution::share_image(execution, world, log);
  }
  Strings row;
  if (image_id) {
    const auto& [image, reference, download] = execution.image.front();
    row = {"image", catalog::full_name(image),
           execution.image_file.empty() ? reference : execution.image_file.string()};
  }
  if (!execution.setup.uv.packages.empty()) row = {"environment", request.image, execution.setup.venv};
  if (!row.empty() && std::ranges::find(ready.rows, row) == ready.rows.end()) ready.rows.push_back(row);
}

}  // namespace

Table prepare_recipe(ChosenRecipe chosen, RunOptions options, store::Consent consent,
                     const plan::World& world) {
  for (catalog::Param& param : chosen.recipe.params) param.required = false;
  options.may_lack_inputs = true;
  plan::Request request = build_request(chosen, options, world);
  const auto class_umask = classes::prepare_class(chosen.course, world.catalog);
  NewRun run = survey_new_run(std::move(request), chosen, options, world);
  plan::Task& task = run.task;
  hold_signals();
  std::vector<plan::Task> tasks{task};
  if (!task.recipe.children.empty()) {
    plan::for_each_planned_run(task, world, [&](const plan::PlannedRun& each) {
      if (!each.task.request.parent.empty()) tasks.push_back(each.task);
    });
  }
  for (const plan::Task& each : tasks) require_preparable(each);
  execution::provide_datasets(task, world, consent);

  Table ready{.header = {"kind", "name", "place"}};
  for (const plan::Task& each : tasks) {
    prepare_software(each.execution, each.request, world, ready);
    for (const auto& [name, execution] : each.step_images) {
      prepare_software(execution, plan::request_for_image(each, name), world, ready);
    }
  }
  for (const plan::Input& input : task.facts.inputs) {
    const std::string given = variable(task.request.params, input.name);
    if (!given.empty() && !given.starts_with('/')) ready.rows.push_back({"dataset", given, input.source});
  }
  for (const std::string& name : execution::provide_downloads(task, world, consent)) {
    ready.rows.push_back(
        {"dataset", name, store::dataset_destination(world.catalog.dataset(name), task.execution.stores)});
  }
  if (const std::string step = fill_caches(run, world); !step.empty()) {
    ready.rows.push_back({"step", step, task.facts.folder});
  }
  return ready;
}

}  // namespace molrun::commands
