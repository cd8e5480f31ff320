#include "runs/repetition.hpp"

#include <algorithm>

#include "execution/reproduction.hpp"
#include "execution/staging.hpp"
#include "plan/sweep.hpp"
#include "runs/sessions.hpp"

namespace molrun::runs {
namespace {

void note_changes(const std::vector<execution::InputRecord>& before, const plan::Task& task,
                  std::set<std::string>& changed) {
  // The lists are in the same order, and several of the recipe's files have one name.
  std::multimap<std::string, std::string> digests;
  for (const execution::InputRecord& input : before) digests.emplace(input.name, input.sha256);
  for (const plan::Input& input : task.facts.inputs) {
    const auto known = digests.lower_bound(input.name);
    if (known == digests.end() || known->first != input.name) continue;
    const std::string digest = digests.extract(known).mapped();
    // A download is checked by its own checksum.
    if (input.absent_dataset.empty() && execution::digest_of_input(input, input.source, task) != digest) {
      changed.insert(input.source);
    }
  }
}

// A prediction's own alignments and templates are no parameters, and the run that reads them has the copies.
void use_copies_of_lost_files(const execution::Record& record, plan::Request& request) {
  Environment copies;  // by the path of the original
  const auto note = [&](const execution::Record& run) {
    for (const execution::InputRecord& input : run.inputs) {
      if (!is_one_of(input.name, {"alignment", "template"}) || is_present(input.source)) continue;
      const fs::path copy = run.folder / input.path;
      copies.emplace(input.source, copy);
      if (input.source.filename() == "unpaired.a3m") {
        copies.emplace(input.source.parent_path(), copy.parent_path());
      }
    }
  };
  note(record);
  for (const execution::PointRecord& point :
       plan::is_batch(request) ? record.points : std::vector<execution::PointRecord>{}) {
    if (const execution::RunFolder run(record.folder / point.folder); run.holds_run()) note(run.read());
  }
  const auto replaced = [&](const std::string& path) {
    return copies.contains(path) ? copies.at(path) : path;
  };
  const auto replace_in = [&](plan::Targets& targets) {
    for (plan::Target& target : targets) {
      for (plan::Entity& entity : target.entities) entity.alignment = replaced(entity.alignment);
    }
  };
  replace_in(request.targets);
  for (plan::Axis& axis : request.sweep) std::ranges::for_each(axis.targets, replace_in);
  if (!request.params.contains("templates")) return;
  Strings templates = split(request.params.at("templates"), ',');
  std::ranges::transform(templates, templates.begin(), replaced);
  request.params["templates"] = join(templates, ",");
}

}  // namespace

std::pair<plan::Request, catalog::Recipe> repeat_request(const execution::Record& record,
                                                         plan::Request here) {
  if (record.inputs.empty() || !is_present(plan::recipe_folder(record.folder))) {
    fail(Fault::usage, record.folder.string() + " holds no copy of its recipe and inputs",
         "copy the whole run folder, with inputs/; a run that never began cannot be reproduced");
  }
  auto [old, recipe] = frozen_request(record);
  for (const execution::InputRecord& input : record.inputs) {
    // A dataset that was too large to copy may lie elsewhere here.
    const std::string asked = variable(record.request.params, input.name);
    if (input.path.is_absolute() && !asked.empty() && !asked.starts_with('/')) old.params[input.name] = asked;
  }
  // Other resources may need another variant of the image. A preferred one is chosen again wherever it will
  // do.
  const bool is_preferred =
      is_one_of(record.image.name + "@" + record.image.variant, old.preferred_variants.value_or(Strings{}));
  const bool may_keep_variant =
      !plan::names_gpus(here) && here.site.name == old.site.name && old.sweep.empty() && !is_preferred;
  here.recipe = old.recipe;
  for (const auto& [name, folders] : old.found_folders) {
    if (!here.params.contains(name) && here.site.name == old.site.name) here.found_folders[name] = folders;
  }
  here.params.merge(old.params);
  here.extended_length = old.extended_length;
  std::tie(here.args, here.targets, here.sweep) = std::tie(old.args, old.targets, old.sweep);
  std::tie(here.command_line.args, here.command_line.directory) =
      std::tie(old.command_line.args, old.command_line.directory);
  if (here.image.empty()) {
    here.preferred_variants = old.preferred_variants;
    here.image = may_keep_variant && !record.image.variant.empty()
                     ? record.image.name + "@" + record.image.variant
                     : old.image;
  }
  if (here.rocm.empty()) here.rocm = old.rocm;
  if (!plan::names_gpus(here)) here.gpus = old.gpus;
  for (const auto count : {&plan::Request::cpus, &plan::Request::nodes}) {
    if (!(here.*count)) here.*count = old.*count;
  }
  use_copies_of_lost_files(record, here);
  here.original = execution::original_of(record);
  return {here, recipe};
}

Strings changed_inputs(const execution::Record& record, const plan::Task& task, const plan::World& world) {
  std::set<std::string> changed;
  note_changes(record.inputs, task, changed);
  execution::InputDigests digests;
  const auto note_children = [&](const execution::Record& parent) {
    for (const std::string& path : execution::changed_inputs_of_children(parent, task, digests)) {
      changed.insert(path);
    }
  };
  note_children(record);
  for (const execution::PointRecord& point :
       task.recipe.children.empty() ? std::vector<execution::PointRecord>{} : record.points) {
    if (const execution::RunFolder run(record.folder / point.folder); run.holds_run()) {
      note_children(run.read());
    }
  }
  const bool sweeps_inputs = std::ranges::any_of(task.asked.sweep, [&](const plan::Axis& axis) {
    return find_named(record.inputs, axis.name) != nullptr;
  });
  if (sweeps_inputs) {
    plan::plan_points(task, world, [&](int point, const plan::PlannedRun& planned) {
      if (const execution::RunFolder run(plan::point_folder(record.folder, point)); run.holds_run()) {
        note_changes(run.read().inputs, planned.task, changed);
      }
    });
  }
  return {changed.begin(), changed.end()};
}

}  // namespace molrun::runs
