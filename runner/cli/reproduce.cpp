// molrun reproduce
#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "cli/settings.hpp"
#include "execution/run_index.hpp"
#include "runs/repetition.hpp"
#include "schedulers/slurm/interactive.hpp"
#include "support/console.hpp"

namespace molrun {
namespace {

// The values that the option had on the run's command line.
Strings typed(const Request& request, const std::string& option) {
  Strings values;
  const Strings& line = request.command_line.args;
  for (std::size_t i = 0; i < line.size() && line[i] != "--"; ++i) {
    if (line[i].starts_with("--" + option + "=")) values.push_back(line[i].substr(option.size() + 3));
    if (line[i] == "--" + option && i + 1 < line.size()) values.push_back(line[i + 1]);
  }
  return values;
}

// What was typed is asked for again. What came from a site's profile now comes from this one's.
Request settings_for(const Request& old, Arguments arguments, const World& world) {
  const bool can_stay = is_present(old.site.file) && is_present(old.command_line.directory) &&
                        (old.scheduler != "slurm" || has_slurm(world.environment));
  const bool stays =
      can_stay && !arguments.has("site") && is_one_of(read_site(arguments, world).name, {"local", old.site.name});
  if (stays) arguments.options["site"] = {old.site.file};
  const bool keeps_software =
      stays && !arguments.has("runtime") && !arguments.has("venv") && !arguments.has("image");
  if (keeps_software) arguments.options["runtime"] = {old.runtime};
  if (keeps_software && !old.venv.empty()) arguments.options["venv"] = {old.venv};
  if (stays && !arguments.has("scheduler")) arguments.options["scheduler"] = {old.scheduler};
  Strings& variables = arguments.options["env"];
  Strings typed_before = typed(old, "env");
  // The user's own secrets go only where this command sends them.
  for (const std::string& name : old.secrets) {
    std::erase(typed_before, name);
    if (std::ranges::any_of(variables,
                            [&](const std::string& text) { return split(text, '=').front() == name; })) {
      continue;
    }
    warn(fmt::format(
        "the run had the variable {0}, whose value is not recorded; if it needs it, add --env {0}", name));
  }
  variables.insert(variables.begin(), typed_before.begin(), typed_before.end());

  Request request = read_settings(arguments, world);
  if (stays) {
    request.slurm = read_job_options(arguments);
    fill_in(request.slurm, old.slurm);
  }
  // A record may be someone else's, so it gets no folder that this command has not named.
  for (const std::string& bind : arguments.has("bind") ? Strings{} : typed(old, "bind")) {
    warn("the run had --bind " + bind + "; add that if it needs it");
  }
  request.until = arguments.last("until");
  request.image = read_image(arguments.last("image"), world);
  for (const std::string& text : arguments.all("set")) request.params.insert(split_assignment("set", text));
  return request;
}

}  // namespace

int reproduce_command(const Strings& args, const World& world) {
  Usage usage{
      .synopsis = "molrun reproduce RUN [OPTIONS]",
      .description =
          "Run a record again, with its recipe, inputs, parameters and image. Then say what differs,\n"
          "and whether the results agree.",
      .options = run_options(),
      .examples = {"molrun reproduce last", "molrun reproduce ~/from-a-colleague --site aac-mi355x"},
      .fewest_operands = 1,
      .most_operands = 1};
  std::erase_if(usage.options, [](const Option& option) { return option.name == "sweep"; });
  usage.options.push_back({"allow-changed-inputs", "", "Go ahead even if an input is not what it was"});
  usage.options.push_back(plan_option());
  const Arguments arguments = parse_arguments(usage, args);
  const Record record = observe(RunIndex(world.environment).find(arguments.operands[0]));
  auto [request, recipe] = repeat_request(record, settings_for(record.request, arguments, world));
  if (const auto exit_code = move_to_node(request, with_command("reproduce", args), world)) return *exit_code;

  Invocation invocation = invocation_of({arguments, std::move(recipe), std::move(request)}, world);
  if (const Strings changed = changed_inputs(record, invocation.task, world); !changed.empty()) {
    const std::string what =
        join(changed, ", ") + (changed.size() > 1 ? " have" : " has") + " changed since run " + record.id;
    if (!arguments.flag("allow-changed-inputs")) {
      fail(Fault::usage, what,
           "restore it, name the right one with --set NAME=PATH, or add --allow-changed-inputs");
    }
    warn(what);
  }
  if (arguments.flag("plan")) return print_plan(invocation.task, arguments, world);
  return print_outcome(start_run(invocation.id, std::move(invocation.task), world, arguments.flag("detach")),
                       arguments);
}

}  // namespace molrun
