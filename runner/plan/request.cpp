#include "plan/request.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/gpu_models.hpp"
#include "host/slurm.hpp"
#include "support/error.hpp"
#include "support/places.hpp"

namespace molrun::plan {
namespace {

std::string spelling(const catalog::Param& param) {
  return param.positional ? param.name : catalog::option_name(param);
}

[[noreturn]] void reject_missing(const catalog::Recipe& recipe, const catalog::Param& param) {
  const std::string value = "<" + to_text(param.type) + ">";
  fail(Fault::usage,
       fmt::format("{} needs {}{}", recipe.name, spelling(param),
                   param.help.empty() ? "" : " (" + param.help + ")"),
       param.positional ? "give it after the recipe: RECIPE " + value
                        : "add " + catalog::option_name(param) + " " + value);
}

void reject_misspelt(const std::string& text, const Strings& datasets) {
  const auto meant = std::ranges::find(datasets, lower_case(text), lower_case);
  if (meant == datasets.end()) return;
  fail(Fault::usage, "there is no file or dataset '" + text + "'", "did you mean '" + *meant + "'?");
}

}  // namespace

std::vector<const Target*> all_targets(const Request& request) {
  std::vector<const Target*> all;
  for (const Target& target : request.targets) all.push_back(&target);
  for (const Axis& axis : request.sweep) {
    for (const Targets& targets : axis.targets) {
      for (const Target& target : targets) all.push_back(&target);
    }
  }
  return all;
}

bool is_remote(const Request& request, const Environment& environment) {
  return uses_queue(request) && !host::allocation_of(environment);
}

fs::path data_folder(const Request& request, const Environment& environment) {
  const bool is_moved = !variable(environment, "MOLRUN_HOME").empty();
  return request.storage.folder.empty() || is_moved ? user_places(environment).data
                                                    : request.storage.folder / "molrun";
}

void apply_settings(Request& request, const catalog::Settings& settings) {
  if (request.scheduler.empty()) request.scheduler = settings.scheduler;
  if (request.storage.store.empty()) request.storage.store = settings.store;
  catalog::fill_in(request.slurm, settings.slurm);
  append(request.storage.trusted, settings.trusted);
  append(request.storage.shared, settings.shared);
  if (request.runtime.empty()) request.runtime = settings.runtime;
  request.binds.insert(request.binds.begin(), settings.binds.begin(), settings.binds.end());
  request.env.insert(settings.env.begin(), settings.env.end());
  request.site.images.insert(settings.images.begin(), settings.images.end());
  request.site.environments.insert(settings.environments.begin(), settings.environments.end());
}

void apply_site(Request& request, const catalog::Site& site) {
  apply_settings(request, site.settings);
  request.site.name = site.name;
  request.site.gpu = site.gpu;
  if (!site.gpu.empty()) at_place(site.source, [&] { host::gpu_of_model(site.gpu); });
  request.site.rocm = site.rocm;
  request.site.leases = site.leases;
  request.site.file = site.source;
  request.site.datasets = site.datasets;
  request.site.cluster = site.cluster;
  request.site.partition = variable(site.settings.slurm.values, "partition");
  request.site.partitions = site.partitions;
  // A run that does not need a dataset must not fail for lack of it.
  for (const auto& [name, folder] : site.datasets) {
    if (is_present(folder)) request.binds.insert(request.binds.begin(), {folder, folder, true});
  }
}

void complete_params(Request& request, const catalog::Recipe& recipe, const Strings& datasets) {
  for (const std::string& name : keys_of(request.params)) {
    if (find_named(recipe.params, name) != nullptr) continue;
    fail(Fault::usage, fmt::format("{} has no parameter '{}'", recipe.name, name),
         suggest(name, names_of(recipe.params)));
  }
  for (const catalog::Param& param : recipe.params) {
    const bool given = request.params.contains(param.name);
    if (!given && param.required) reject_missing(recipe, param);
    if (!given && !param.default_text) continue;
    std::string& text = request.params.emplace(param.name, param.default_text.value_or("")).first->second;
    const Value value = at_place(spelling(param), [&] { return catalog::parse_value(param, text); });
    if (const fs::path path = given ? fs::path(text) : recipe.source.parent_path() / text;
        catalog::is_path(param) && (is_present(path) || !is_one_of(text, datasets))) {
      if (!is_present(path)) reject_misspelt(text, datasets);
      text = absolute_path(path);
    }
    if (param.type == catalog::ParamType::boolean) text = to_text(value);
  }
}

Values params_to_show(const Request& request, const catalog::Recipe& recipe) {
  Values values = typed_params(request, recipe);
  for (const auto& [name, folders] : request.found_folders) {
    values.emplace(name, join({folders.begin(), folders.end()}, ":"));
  }
  return values;
}

Values typed_params(const Request& request, const catalog::Recipe& recipe) {
  Values values;
  for (const catalog::Param& param : recipe.params) {
    if (request.params.contains(param.name)) {
      values[param.name] = catalog::parse_value(param, request.params.at(param.name));
    }
  }
  return values;
}

}  // namespace molrun::plan
