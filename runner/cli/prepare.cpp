// molrun prepare
#include "commands/prepare.hpp"

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "report/terminal.hpp"

namespace molrun::cli {

int prepare_command(const Strings& args, const plan::World& world) {
  const Usage usage{
      .synopsis = "molrun prepare RECIPE [INPUT...] [OPTIONS]",
      .description =
          "Get what a recipe needs ahead of time: its image or environment, its datasets, and the\n"
          "alignments of any input sequences. The options are those of molrun run.",
      .options = {{"yes", "", "Allow the download of datasets larger than 10 GB"},
                  {"accept-terms", "", "Confirm that you have read and accept a dataset's terms of use"}},
      .examples = {"molrun prepare gromacs-bench benchMEM", "molrun prepare pytorch-check --site zenith"}};
  const auto [arguments, chosen, options] = parse_run_command("prepare", usage, args, world);
  const Table ready = commands::prepare_recipe(
      chosen, options, {arguments.flag("yes"), arguments.flag("accept-terms")}, world);
  print(arguments.flag("json") ? table_json("ready", ready)
        : ready.rows.empty()   ? "there is nothing to prepare\n"
                               : report::render_table(ready));
  return 0;
}

}  // namespace molrun::cli
