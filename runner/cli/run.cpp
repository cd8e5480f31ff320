// molrun run
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "schedulers/slurm/interactive.hpp"

namespace molrun {

int run_command(const Strings& args, const World& world) {
  const Usage usage{
      .synopsis = "molrun run RECIPE [INPUT...] [OPTIONS]",
      .description =
          "Run a recipe, wait, and print the result. RECIPE is a name or a YAML file.\n"
          "Its parameters are options too: see them with molrun run RECIPE --help.",
      .examples = {"molrun run gromacs-bench", "molrun run gromacs-bench topol.tpr --steps 5000 --out bench",
                   "molrun run pytorch train.py --gpus 2 --detach -- --epochs 10",
                   "molrun run gromacs-bench benchMEM --site aac-mi355x --sweep nodes=1,2,4 --time 1h",
                   "molrun run my-recipe.yaml --runtime host"}};
  Wording wording = read_wording("run", usage, args, world);
  if (const auto exit_code = move_to_node(wording.request, with_command("run", args), world)) {
    return *exit_code;
  }
  Invocation invocation = invocation_of(std::move(wording), world);
  const bool detach = invocation.arguments.flag("detach");
  return print_outcome(start_run(invocation.id, std::move(invocation.task), world, detach),
                       invocation.arguments);
}

}  // namespace molrun
