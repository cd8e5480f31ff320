#include "cli/run_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/analyze/analyses.hpp"
#include "cli/class_rules.hpp"
#include "commands/secrets.hpp"
#include "cli/settings.hpp"
#include "execution/run_index.hpp"
#include "plan/cluster_fit.hpp"
#include "plan/sweep.hpp"

namespace molrun {
namespace {

constexpr const char* param_group = "Parameters";

// Which options there are depends on the recipe, so it is picked out first: the first word that is
// neither an option nor the value of one.
std::optional<std::string> find_recipe_argument(const Strings& args, const std::vector<Option>& options) {
  for (std::size_t i = 0; i < args.size(); ++i) {
    const std::string& arg = args[i];
    if (!arg.starts_with('-')) return arg;
    const Option* known = find_named(options, arg.substr(std::min<std::size_t>(2, arg.size())));
    const bool is_flag =
        known != nullptr ? known->value.empty() : is_one_of(arg, {"--", "--json", "--help", "-h"});
    if (!is_flag && !contains(arg, "=")) ++i;
  }
  return std::nullopt;
}

// A recipe's parameter wins over an option of the same name.
void add_recipe(Usage& usage, const std::string& command, const Recipe& recipe,
                const std::string& of_workload) {
  std::vector<Option> options;
  std::string operands = of_workload.empty() ? "" : " " + of_workload;
  for (const Param& param : recipe.params) {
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
  if (recipe.takes_args) usage.unknown_option_hint = "if it is your program's, put -- before it";
  usage.most_operands =
      1 + static_cast<std::size_t>(std::ranges::count_if(recipe.params, &Param::positional));
  if (!of_workload.empty()) usage.most_operands = SIZE_MAX;
  if (!recipe.summary.empty()) usage.description = recipe.summary;
  if (!recipe.examples.empty()) usage.examples = recipe.examples;
}

// Takes the parameters out of `arguments`, which leaves molrun's own options.
std::map<std::string, std::string> take_params(Arguments& arguments, const Recipe& recipe) {
  std::map<std::string, std::string> params;
  for (const std::string& text : arguments.all("set")) {
    const auto [name, value] = split_assignment("set", text);
    params[name] = value;
  }
  for (const Param& param : recipe.params) {
    const auto given = arguments.options.extract(option_for(param).name);
    if (given) params[param.name] = given.mapped().back();
  }
  auto operand = arguments.operands.begin() + 1;
  for (const Param& param : recipe.params) {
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

// What a job's script has no use for.
Strings without_display_options(Strings args, const Recipe& recipe) {
  const auto dashes = std::ranges::find(args, "--");
  args.erase(std::remove_if(args.begin(), dashes,
                            [&](const std::string& arg) {
                              return is_one_of(arg, {"--json", "--script", "--detach"}) &&
                                     find_named(recipe.params, arg.substr(2)) == nullptr;
                            }),
             dashes);
  return args;
}

// Inside an allocation, a recipe that can use GPUs or nodes gets all that it has.
void take_allocation(Request& request, const Recipe& recipe, const Environment& environment) {
  const auto allocation = allocation_of(environment);
  if (!allocation) return;
  if (!request.gpus && recipe.gpus > 0 && allocation->gpus > 0) request.gpus = allocation->gpus;
  if (!request.nodes &&
      std::ranges::any_of(recipe.steps, [](const StepSpec& step) { return step.nodes.has_value(); })) {
    request.nodes = allocation->nodes;
  }
}

fs::path choose_folder(const Arguments& arguments, const std::string& id, const Request& request,
                       const World& world) {
  if (arguments.has("out") && arguments.last("out").empty()) {
    fail(Fault::usage, "--out is empty", "name a folder");
  }
  // With links resolved, a run has one path however it is reached.
  const fs::path folder =
      absolute_path(arguments.has("out") ? fs::path(arguments.last("out"))
                                         : data_folder(request, world.environment) / "runs" / id);
  return is_present(folder) ? fs::canonical(folder) : folder;
}

void check_analyses(const Task& task) {
  if (std::ranges::none_of(task.recipe.steps, &StepSpec::is_analysis)) return;
  for (const Step& step : make_plan(task).steps) {
    const StepSpec* spec = find_named(task.recipe.steps, step.name);
    if (spec == nullptr || !step.is_analysis || step.has_placeholders) continue;
    at_place(spec->place, [&] {
      check_analysis({step.command.argv.begin() + 2, step.command.argv.end()}, step.gpus > 0);
    });
  }
}

}  // namespace

std::vector<Option> run_options() {
  std::vector<Option> options{
      {"out", "DIR", "A new or empty folder for the run"},
      {"set", "NAME=VALUE", "Set a parameter; the same as --NAME VALUE"},
      {"sweep", "NAME=A,B,C",
       "A run for each value of a parameter, or of gpus, cpus, nodes, image or constraint"},
      {"image", "IMAGE", "Another image: a name, a reference, a file, or a folder to build"},
      {"nodes", "N", "Run on this many of a cluster's nodes"},
      until_option(),
      detach_option()};
  for (const Option& option : setting_options()) options.push_back(option);
  return options;
}

Option option_for(const Param& param) {
  const std::string name = option_name(param).substr(2);
  Option option{.name = name, .help = param.help, .group = param_group, .spellings = "--" + name};
  if (name != param.name) option.spellings += ",--" + param.name;
  if (param.type == ParamType::boolean) {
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

Wording read_wording(const std::string& command, Usage usage, const Strings& args, const World& world) {
  for (const Option& option : run_options()) usage.options.push_back(option);
  usage.fewest_operands = 1;
  const auto recipe_name = find_recipe_argument(args, usage.options);
  if (!recipe_name) {
    usage.fewest_operands = 0;
    parse_arguments(usage, args);  // for --help, or the complaint about an option
    fail(Fault::usage, "no recipe given", "usage: " + usage.synopsis + "; molrun list shows the recipes");
  }
  Recipe recipe = world.catalog.recipe(*recipe_name);
  const WorkloadKind kind =
      world.workloads.contains(recipe.uses) ? world.workloads.at(recipe.uses) : WorkloadKind{};
  recipe.takes_args |= kind.takes_args;
  const auto course = joined_course(world.environment);
  add_recipe(usage, command, course ? as_taught(recipe, *course) : recipe, kind.operands);

  Arguments arguments = parse_arguments(usage, args);
  const Strings operands(arguments.operands.begin() + 1, arguments.operands.end());
  if (kind.read_operands) arguments.operands.resize(1);
  const auto params = take_params(arguments, recipe);
  std::vector<Axis> sweep;
  for (const std::string& text : arguments.all("sweep")) sweep.push_back(parse_axis(text));
  Request request = read_settings(arguments, world);
  request.recipe = recipe.source;
  request.params = params;
  request.image = read_image(arguments.last("image"), world);
  request.args = arguments.passed_on;
  request.sweep = sweep;
  if (Axis* images = find_named(request.sweep, "image");
      images != nullptr && find_named(recipe.params, "image") == nullptr) {
    for (std::string& text : images->values) text = read_image(text, world);
  }
  if (course) take_class_defaults(*course, recipe, request);
  request.until = arguments.last("until");
  if (kind.read_operands && !(command == "prepare" && operands.empty())) {
    kind.read_operands(operands, request);
  }
  request.command_line.args = without_secrets(without_display_options(args, recipe), request.secrets);
  request.command_line.directory = fs::current_path();
  take_allocation(request, recipe, world.environment);
  return {arguments, recipe, request};
}

Invocation invocation_of(Wording wording, const World& world) {
  Request& request = wording.request;
  if (!request.enrolment.course.empty()) {
    admit(joined_course(world.environment).value(), wording.recipe, request);
  }
  if (is_remote(request, world.environment)) learn_cluster(request, world.environment);
  const std::string id = new_run_id(wording.recipe.name);
  const fs::path folder = choose_folder(wording.arguments, id, request, world);
  Task task = survey(std::move(request), std::move(wording.recipe), folder, world);
  if (!wording.may_lack_params) check_analyses(task);
  return {std::move(wording.arguments), id, std::move(task)};
}

}  // namespace molrun
