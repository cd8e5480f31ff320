// molrun plan
#include "commands/plan.hpp"

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"

namespace molrun::cli {

int plan_command(const Strings& args, const plan::World& world) {
  const Usage usage{
      .synopsis = "molrun plan RECIPE [INPUT...] [OPTIONS]",
      .description =
          "Show what molrun run would do, why, and what is missing. No step is run and nothing is written.",
      .options = {{"script", "",
                   "Print the steps as a shell script; for a cluster, as a batch script for sbatch"}},
      .examples = {"molrun plan gromacs-bench topol.tpr --repeats 3",
                   "molrun plan gromacs-bench --out bench --script > bench.sh"}};
  const auto [arguments, chosen, options] = parse_run_command("plan", usage, args, world);
  print_plan(commands::plan_recipe(chosen, options, world), arguments);
  return 0;
}

}  // namespace molrun::cli
