// The command line that `run`, `plan`, `prepare`, `reproduce` and `job` share.
#pragma once

#include "cli/arguments.hpp"
#include "commands/new_run.hpp"

namespace molrun::cli {

inline Option detach_option() {
  return {"detach", "", "Return at once, and let the run go on after you log out"};
}

inline Option until_option() { return {"until", "STEP", "Pause after this step; molrun resume continues"}; }

inline Option plan_option() { return {"plan", "", "Only show what it would mount and run"}; }

// The options of a new run, without its recipe's parameters.
std::vector<Option> run_options();

// Reads those options. `args` are the words that `arguments` were parsed from.
commands::RunOptions read_run_options(const Arguments& arguments, const Strings& args);

// The option that sets a recipe's parameter.
Option option_for(const catalog::Param& param);

// The parsed command line of `molrun run` or a similar command: the recipe that it names, and its options.
struct ParsedRunCommand {
  Arguments arguments;  // without the recipe's parameters
  commands::ChosenRecipe chosen;
  commands::RunOptions options;
};

// `usage` has the command's own options. This adds run_options and the recipe's parameters to them.
ParsedRunCommand parse_run_command(const std::string& command, Usage usage, const Strings& args,
                                   const plan::World& world);

}  // namespace molrun::cli
