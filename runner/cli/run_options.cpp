#include "cli/run_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classes/enrolment.hpp"
#include "cli/analyze/analyses.hpp"
#include "cli/settings.hpp"
#include "plan/sweep.hpp"

namespace molrun::cli {
namespace {

constexpr const char* param_group = "Parameters";

// Which options there are depends on the recipe, so it is picked out first: the first word that is
// neither an option nor the value of one.
std::optional<std::string> find_recipe_argument(const Strings& args, const std::vector<Option>& options) {
  for (std::size_t i = 0; i < args.size(); ++i) {
    const std::string& arg = args[i];
    if (!arg.starts_with('-')) return arg;
    const Option* known = find_named(options, arg.substr(std::min<std::size_t>(2, arg.size())));
    const bool is_flag = known != nullptr ? known->value.empty()
                                          : is_one_of(arg, {"--", "--json", "--verbose", "--help", "-h"});
    if (!is_flag && !contains(arg, "=")) ++i;
  }
  return std::nullopt;
}

// A recipe's parameter wins over an option of the same name.
void add_recipe(Usage& usage, const std::string& command, const catalog::Recipe& recipe,
                const std::string& of_workload) {
  std::vector<Option> options;
  std::string operands = of_workload.empty() ? "" : " " + of_workload;
  for (const catalog::Param& param : recipe.params) {
    options.push_back(option_for(param));
    if (param.positional) operands += fmt::format(fmt::runtime(param.required ? " {}" : " [{}]"), param.name);
  }
  for (const Option& option : usage.options) {
    if (find_named(options, option.name) == nullptr) options.push_back(option);
  }
  usage.options = options;
  usage.synopsis = fmt::format("molrun {} {}{} [OPTIONS]{}", command, recipe.name, operands,
                               recipe.takes_args ? " [-- ARGS...]" : "");
  usage.passes_on = recipe.takes_args;
  if (recipe.takes_args) {
    usage.unknown_option_hint = "if the option is meant for your program, put -- before it";
  }
  usage.most_operands =
      1 + static_cast<std::size_t>(std::ranges::count_if(recipe.params, &catalog::Param::positional));
  if (!of_workload.empty()) usage.most_operands = SIZE_MAX;
  if (!recipe.summary.empty()) usage.description = recipe.summary;
  if (!recipe.examples.empty()) usage.examples = recipe.examples;
}

std::map<std::string, std::string> read_set_options(const Arguments& arguments) {
  std::map<std::string, std::string> params;
  for (const std::string& text : arguments.all("set")) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) {
      fail(Fault::usage, "--set: '" + text + "' has no value", "write --set " + text + "=VALUE");
    }
    params[text.substr(0, equals)] = text.substr(equals + 1);
  }
  return params;
}

// Moves the recipe's parameters from `arguments` to the result, which leaves molrun's own options.
std::map<std::string, std::string> take_params(Arguments& arguments, const catalog::Recipe& recipe) {
  std::map<std::string, std::string> params = read_set_options(arguments);
  for (const catalog::Param& param : recipe.params) {
    const auto given = arguments.options.extract(option_for(param).name);
    if (given) params[param.name] = param.is_list ? join(given.mapped(), ",") : given.mapped().back();
  }
  auto operand = arguments.operands.begin() + 1;
  for (const catalog::Param& param : recipe.params) {
    if (param.positional && !params.contains(param.name) && operand != arguments.operands.end()) {
      params[param.name] = *operand++;
    }
  }
  if (operand != arguments.operands.end()) {
    fail(Fault::usage, "unexpected argument '" + *operand + "'",
         "that parameter is already set by an option");
  }
  return params;
}

}  // namespace

std::vector<Option> run_options() {
  std::vector<Option> options{
      {"out", "DIR", "The folder for the run's files; it must be new or empty"},
      {"set", "NAME=VALUE", "Set a parameter; the same as --NAME VALUE"},
      {"sweep", "NAME=A,B,C",
       "Run once for each value of a parameter, or of gpus, cpus, nodes, node, image or constraint"},
      {"image", "IMAGE",
       "Use this container image: a name, a registry reference, a file, or a folder to build from"},
      {"nodes", "N", "Run on this many of a cluster's nodes"},
      until_option(),
      detach_option()};
  for (const Option& option : setting_options()) options.push_back(option);
  return options;
}

commands::RunOptions read_run_options(const Arguments& arguments, const Strings& args) {
  commands::RunOptions options{.settings = read_setting_options(arguments),
                               .params = read_set_options(arguments),
                               .args = arguments.passed_on,
                               .image = arguments.last("image"),
                               .until = arguments.last("until"),
                               .folder = arguments.given("out"),
                               .detach = arguments.flag("detach"),
                               .command_line = args,
                               .check_analysis = check_analysis};
  for (const std::string& text : arguments.all("sweep")) options.sweep.push_back(plan::parse_axis(text));
  return options;
}

Option option_for(const catalog::Param& param) {
  const std::string name = catalog::option_name(param).substr(2);
  Option option{.name = name, .help = param.help, .group = param_group, .spellings = "--" + name};
  if (name != param.name) option.spellings += ",--" + param.name;
  if (param.type == catalog::ParamType::boolean) {
    if (param.default_text && parse_bool(*param.default_text) == true) {
      option.help += " [on; --no-" + name + " turns it off]";
    }
    option.spellings += ",!--no-" + name;
  } else {
    option.value = param.choices.empty() ? "<" + to_text(param.type) + ">" : join(param.choices, "|");
    option.help += param.required       ? " [required]"
                   : param.default_text ? " [" + *param.default_text + "]"
                                        : "";
  }
  option.help = trim(option.help);
  return option;
}

ParsedRunCommand parse_run_command(const std::string& command, Usage usage, const Strings& args,
                                   const plan::World& world) {
  for (const Option& option : run_options()) usage.options.push_back(option);
  usage.fewest_operands = 1;
  const auto recipe_name = find_recipe_argument(args, usage.options);
  if (!recipe_name) {
    usage.fewest_operands = 0;
    parse_arguments(usage, args);  // for --help, or the complaint about an option
    fail(Fault::usage, "no recipe given", "usage: " + usage.synopsis + "; molrun list shows the recipes");
  }
  commands::ChosenRecipe chosen = commands::choose_recipe(*recipe_name, world);
  add_recipe(usage, command, classes::with_class_defaults(chosen.course, chosen.recipe),
             chosen.workload.operands);

  Arguments arguments = parse_arguments(usage, args);
  const Strings operands(arguments.operands.begin() + 1, arguments.operands.end());
  if (chosen.workload.read_operands) arguments.operands.resize(1);
  const auto params = take_params(arguments, chosen.recipe);
  commands::RunOptions options = read_run_options(arguments, arguments.command_line);
  options.params = params;
  options.operands = operands;
  return {std::move(arguments), std::move(chosen), std::move(options)};
}

}  // namespace molrun::cli
