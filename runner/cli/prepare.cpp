// molrun prepare
#include <unistd.h>

#include <algorithm>

#include "cli/class_rules.hpp"
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "classes/hand_in.hpp"
#include "execution/provision.hpp"
#include "report/terminal.hpp"
#include "store/datasets.hpp"
#include "support/console.hpp"
#include "support/places.hpp"
#include "support/signals.hpp"

namespace molrun {

namespace {

// By a run that pauses before it needs a GPU. Returns the step, if there is one.
std::string fill_caches(const Invocation& invocation, const World& world) {
  const Task& task = invocation.task;
  const std::vector<Step> steps = task.recipe.uses.empty() ? std::vector<Step>{} : make_plan(task).steps;
  const auto step = std::ranges::find_if(steps, &Step::fills_cache);
  if (step == steps.end()) return "";
  Request request = task.asked;
  request.until = step->name;
  request.gpus = 0;
  request.enrolment = {};
  if (const ImageChain& chain = task.execution.image;
      !chain.empty() && !chain.front().image.variant.empty()) {
    request.image = full_name(chain.front().image);
  }
  const Outcome outcome =
      start_run(invocation.id, survey(request, task.recipe, task.facts.folder, world), world, false);
  if (outcome.exit_code > 128) throw Stopped(outcome.exit_code - 128);
  if (outcome.record.error) throw Error(Fault::work, *outcome.record.error);
  return step->name;
}

}  // namespace

int prepare_command(const Strings& args, const World& world) {
  const Usage usage{
      .synopsis = "molrun prepare RECIPE [INPUT...] [OPTIONS]",
      .description =
          "Get a recipe's image or environment, its datasets, and the alignments of any sequences, now.\nIt "
          "takes the options of run.",
      .options = {{"yes", "", "Download even a dataset of over 10 GB"}},
      .examples = {"molrun prepare gromacs-bench benchMEM", "molrun prepare pytorch-check --site zenith"}};
  Wording wording = read_wording("prepare", usage, args, world);
  for (Param& param : wording.recipe.params) param.required = false;
  wording.may_lack_params = true;
  std::optional<Umask> readable;
  if (const auto course = joined_course(world.environment); course && course->instructor == ::geteuid()) {
    readable.emplace(022);  // students have to read all that follows
    open_class(*course, world.catalog);
  } else if (course && !course->hand_in.empty() && !is_hand_in(course->hand_in)) {
    warn(course->source.string() + " belongs to " + user_name(course->instructor) +
         ", so only they can prepare the class; if you teach it, make the file yours");
  }
  Invocation invocation = invocation_of(std::move(wording), world);
  auto& [arguments, id, task] = invocation;
  ExecutionEnvironment& execution = task.execution;
  if (task.request.gpus > 0 && execution.lease_request.candidates.empty() && !execution.image.empty() &&
      !execution.image.front().image.variant.empty() && !contains(task.request.image, "@")) {
    fail(Fault::machine, "which image fits depends on the GPU, and its model is not known here",
         "name a --site that has one, or a variant with --image NAME@VARIANT; --gpus 0 prepares for the CPU");
  }
  if (execution.unpreparable) throw Error(Fault::machine, *execution.unpreparable);
  execution.image_is_settled = true;
  hold_signals();
  provide_datasets(task, world, arguments.flag("yes"));
  const fs::path log = user_places(world.environment).cache / "images/prepare.log";
  const auto image_id = provide_software(execution, task.request, world, log);
  if (image_id && task.request.runtime == "podman" && !execution.stores.shared.empty() &&
      is_within(execution.stores.destination(""), execution.stores.shared)) {
    share_image(execution, world, log);
  }
  const Strings downloads = provide_downloads(task, world, arguments.flag("yes"));

  Table ready{.header = {"kind", "name", "place"}};
  if (image_id) {
    ready.rows.push_back(
        {"image", full_name(execution.image.front().image),
         execution.image_file.empty() ? execution.image.front().reference : execution.image_file.string()});
  }
  if (!execution.setup.uv.packages.empty()) {
    ready.rows.push_back({"environment", task.request.image, execution.setup.venv});
  }
  for (const Input& input : task.facts.inputs) {
    const std::string given = variable(task.request.params, input.name);
    if (!given.empty() && !given.starts_with('/')) ready.rows.push_back({"dataset", given, input.source});
  }
  for (const std::string& name : downloads) {
    ready.rows.push_back(
        {"dataset", name, dataset_destination(world.catalog.dataset(name), execution.stores)});
  }
  if (const std::string step = fill_caches(invocation, world); !step.empty()) {
    ready.rows.push_back({"step", step, task.facts.folder});
  }
  print(arguments.flag("json") ? table_json("ready", ready)
        : ready.rows.empty()   ? "there is nothing to prepare\n"
                               : render_table(ready));
  return 0;
}

}  // namespace molrun
