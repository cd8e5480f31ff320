// molrun prepare
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "execution/provision.hpp"
#include "report/terminal.hpp"
#include "store/datasets.hpp"
#include "support/places.hpp"
#include "support/signals.hpp"

namespace molrun {

int prepare_command(const Strings& args, const World& world) {
  const Usage usage{
      .synopsis = "molrun prepare RECIPE [INPUT...] [OPTIONS]",
      .description =
          "Get a recipe's image or environment, and its datasets, now. It takes the options of run.",
      .options = {{"yes", "", "Download even a dataset of over 10 GB"}},
      .examples = {"molrun prepare gromacs-bench benchMEM", "molrun prepare pytorch-check --site zenith"}};
  Wording wording = read_wording("prepare", usage, args, world);
  for (Param& param : wording.recipe.params) param.required = false;
  auto [arguments, id, task] = invocation_of(std::move(wording), world);
  Equipment& equipment = task.equipment;
  if (task.request.gpus > 0 && equipment.wish.candidates.empty() && !equipment.image.empty() &&
      !equipment.image.front().image.variant.empty() && !contains(task.request.image, "@")) {
    fail(Fault::machine, "which image fits depends on the GPU, and its model is not known here",
         "name a --site that has one, or a variant with --image NAME@VARIANT; --gpus 0 prepares for the CPU");
  }
  if (equipment.unpreparable) throw Error(Fault::machine, *equipment.unpreparable);
  equipment.image_is_settled = true;
  hold_signals();
  provide_datasets(task, world, arguments.flag("yes"));
  const auto image_id = provide_software(equipment, task.request, world,
                                         user_places(world.environment).cache / "images/prepare.log");
  const Strings downloads = provide_downloads(task, world, arguments.flag("yes"));

  Table ready{.header = {"kind", "name", "place"}};
  if (image_id) {
    ready.rows.push_back(
        {"image", full_name(equipment.image.front().image),
         equipment.image_file.empty() ? equipment.image.front().reference : equipment.image_file.string()});
  }
  if (!equipment.setup.uv.packages.empty()) {
    ready.rows.push_back({"environment", task.request.image, equipment.setup.venv});
  }
  for (const Input& input : task.facts.inputs) {
    const std::string given = variable(task.request.params, input.name);
    if (!given.empty() && !given.starts_with('/')) ready.rows.push_back({"dataset", given, input.source});
  }
  for (const std::string& name : downloads) {
    ready.rows.push_back(
        {"dataset", name, dataset_destination(world.catalog.dataset(name), equipment.depot)});
  }
  print(arguments.flag("json") ? table_json("ready", ready)
        : ready.rows.empty()   ? "there is nothing to prepare\n"
                               : render_table(ready));
  return 0;
}

}  // namespace molrun
