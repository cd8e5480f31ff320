// molrun run
#include "commands/run.hpp"

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"

namespace molrun::cli {

int run_command(const Strings& args, const plan::World& world) {
  const Usage usage{
      .synopsis = "molrun run RECIPE [INPUT...] [OPTIONS]",
      .description =
          "Run a recipe, wait, and print the result. RECIPE is a name or a YAML file.\n"
          "Its parameters are options too: see them with molrun run RECIPE --help.",
      .examples = {"molrun run gromacs-bench", "molrun run gromacs-bench topol.tpr --steps 5000 --out bench",
                   "molrun run pytorch train.py --gpus 2 --detach -- --epochs 10",
                   "molrun run gromacs-bench benchMEM --site aac-mi355x --sweep nodes=1,2,4 --time 1h",
                   "molrun run my-recipe.yaml --runtime host"}};
  const auto [arguments, chosen, options] = parse_run_command("run", usage, args, world);
  return print_result(commands::run_recipe(chosen, options, world), arguments);
}

}  // namespace molrun::cli
