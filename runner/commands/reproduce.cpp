#include "commands/reproduce.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "execution/run_index.hpp"
#include "runs/named_outputs.hpp"
#include "runs/repetition.hpp"
#include "schedulers/run_control.hpp"
#include "schedulers/scheduler.hpp"
#include "support/console.hpp"

namespace molrun::commands {
namespace {

// The values that the option had on the run's command line.
Strings typed_values(const plan::Request& request, const std::string& option) {
  Strings values;
  const Strings& line = request.command_line.args;
  for (std::size_t i = 0; i < line.size() && line[i] != "--"; ++i) {
    if (line[i].starts_with("--" + option + "=")) values.push_back(line[i].substr(option.size() + 3));
    if (line[i] == "--" + option && i + 1 < line.size()) values.push_back(line[i + 1]);
  }
  return values;
}

// The old run's --env options, followed by the new ones. A secret is passed on only if the new command names
// it, because the record may be someone else's.
Strings variables_to_reproduce(const plan::Request& old, const Strings& typed_now) {
  Strings variables = typed_values(old, "env");
  for (const std::string& name : old.secrets) {
    std::erase(variables, name);
    if (std::ranges::none_of(typed_now,
                             [&](const std::string& text) { return split(text, '=').front() == name; })) {
      warn(fmt::format(
          "the run had the variable {0}, whose value is not recorded; if it needs it, add --env {0}", name));
    }
  }
  append(variables, typed_now);
  return variables;
}

// Options that were typed for the old run apply again. What came from its site's profile now comes from this
// site's.
plan::Request settings_to_reproduce(const plan::Request& old, const RunOptions& options,
                                    const std::optional<classes::Course>& course, const plan::World& world) {
  SettingOptions settings = options.settings;
  const bool can_keep_site = is_present(old.site.file) && is_present(old.command_line.directory) &&
                             schedulers::scheduler_named(old.scheduler).is_installed(world.environment);
  const bool keeps_site = can_keep_site && !settings.site &&
                          is_one_of(choose_site({}, course, world).name, {"local", old.site.name});
  if (keeps_site) {
    settings.site = old.site.file;
    if (settings.scheduler.empty()) settings.scheduler = old.scheduler;
    if (settings.runtime.empty() && !names_host_software(settings) && options.image.empty()) {
      settings.runtime = old.runtime;
      if (!old.venv.empty()) settings.venv = old.venv;
      if (!old.conda.empty()) settings.conda = old.conda;
      settings.modules = old.modules;
    }
  }
  settings.variables = variables_to_reproduce(old, settings.variables);

  plan::Request request = resolve_settings(settings, course, world);
  if (keeps_site) {
    request.slurm = settings.slurm;
    catalog::fill_in(request.slurm, old.slurm);
  }
  // A record may be someone else's, so it gets no folder that this command has not named.
  for (const std::string& bind : settings.binds.empty() ? typed_values(old, "bind") : Strings{}) {
    warn("the run had --bind " + bind + "; add that if it needs it");
  }
  request.until = options.until;
  request.image = read_image(options.image, world);
  request.params = options.params;
  return request;
}

}  // namespace

RunResult reproduce_run(const ReproduceCommand& command, const plan::World& world) {
  const RunOptions& options = command.options;
  const execution::Record record =
      schedulers::observe(execution::RunIndex(world.environment).find(command.run));
  const auto course = classes::joined_course(world.environment);
  auto [request, recipe] =
      runs::repeat_request(record, settings_to_reproduce(record.request, options, course, world));
  runs::resolve_run_outputs(request, recipe, world.environment);
  if (const auto exit_code =
          schedulers::scheduler_named(request.scheduler)
              .run_on_node(request, with_command("reproduce", options.command_line), world, false)) {
    return RanOnNode{*exit_code};
  }
  NewRun run =
      survey_new_run(std::move(request), {.recipe = std::move(recipe), .course = course}, options, world);
  if (const Strings changed = runs::changed_inputs(record, run.task, world); !changed.empty()) {
    const std::string what =
        join(changed, ", ") + (changed.size() > 1 ? " have" : " has") + " changed since run " + record.id;
    if (!command.allow_changed_inputs) {
      fail(Fault::usage, what,
           "restore it, name the right one with --set NAME=PATH, or add --allow-changed-inputs");
    }
    warn(what);
  }
  if (command.only_plan) return preview_task(std::move(run.task), world, false);
  return schedulers::start_run(run.id, std::move(run.task), world, options.detach);
}

}  // namespace molrun::commands
