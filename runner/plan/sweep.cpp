#include "plan/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "plan/cluster_fit.hpp"
#include "plan/inputs.hpp"
#include "plan/node_axis.hpp"
#include "plan/scaling_curve.hpp"
#include "plan/variant_needs.hpp"

namespace molrun::plan {
namespace {

constexpr std::int64_t most_points = 100'000;
constexpr std::size_t most_plans_kept = 1000;

struct Resource {
  std::string name;
  std::optional<int> Request::*count;
  int fewest;
};

const std::vector<Resource>& resources() {
  static const std::vector<Resource> all{
      {"gpus", &Request::gpus, 0}, {"cpus", &Request::cpus, 1}, {"nodes", &Request::nodes, 1}};
  return all;
}

[[noreturn]] void reject_size() {
  fail(Fault::usage, fmt::format("--sweep: that is over {} points", most_points),
       "split it into several sweeps");
}

void append_values(Strings& values, const std::string& item) {
  if (!Pattern(R"(^-?\d{1,15}\.\.-?\d{1,15}$)", Pattern::Use::match).matches(item)) {
    return values.push_back(item);
  }
  const std::int64_t first = std::stoll(item);
  const std::int64_t last = std::stoll(item.substr(item.find("..") + 2));
  if (last < first) fail(Fault::usage, "--sweep: " + item + " is empty", "write the smaller number first");
  if (std::ssize(values) + last - first >= most_points) reject_size();
  for (std::int64_t value = first; value <= last; ++value) values.push_back(std::to_string(value));
}

void complete_axis(Axis& axis, const Request& request, const catalog::Recipe& recipe,
                   const Strings& datasets) {
  const catalog::Param* param = find_named(recipe.params, axis.name);
  if (param == nullptr) param = find_named(recipe.params, replace_all(axis.name, "-", "_"));
  const Resource* resource = find_named(resources(), axis.name);
  if (param == nullptr && is_one_of(axis.name, {"image", node_axis})) {
    return;
  }
  if (param == nullptr && axis.name == "constraint") {
    if (!uses_queue(request)) {
      fail(Fault::usage, "that is for Slurm, and this run is local", "name a cluster with --site");
    }
    catalog::JobOptions options;
    for (const std::string& text : axis.values) catalog::set_job_option(options, axis.name, text);
    return;
  }
  if (param == nullptr && resource == nullptr) {
    Strings known = names_of(recipe.params);
    append(known, names_of(resources()));
    append(known, {node_axis, "image", "constraint"});
    fail(Fault::usage, fmt::format("{} has no parameter '{}'", recipe.name, axis.name),
         suggest(axis.name, known));
  }
  const catalog::Param rule = param != nullptr ? *param
                                               : catalog::Param{.name = axis.name,
                                                                .type = catalog::ParamType::integer,
                                                                .min = resource->fewest,
                                                                .max = catalog::most_gpus};
  axis.name = rule.name;
  for (std::string& text : axis.values) {
    catalog::parse_value(rule, text);
    if (catalog::is_path(rule) && (is_present(text) || !is_one_of(text, datasets))) {
      text = absolute_path(text);
    }
  }
}

// Visits each axis with the index of its value.
template <typename Visit>
void locate(const Request& request, int point, const Visit& visit) {
  auto rest = static_cast<std::size_t>(point);
  for (auto axis = request.sweep.rbegin(); axis != request.sweep.rend(); ++axis) {
    visit(*axis, rest % axis->values.size());
    rest /= axis->values.size();
  }
}

Targets targets_at(const Request& request, int point) {
  Targets targets = request.targets;
  locate(request, point, [&](const Axis& axis, std::size_t index) {
    if (!axis.targets.empty()) targets = axis.targets.at(index);
  });
  return targets;
}

// The values of a point, grouped by what has to be done again when one of them changes.
struct PointValues {
  Strings resources;            // the machine is looked at
  Strings paths;                // the files are checked
  Strings params;               // the workload is inspected
  std::set<std::string> forms;  // of its targets: the steps are planned

  auto operator<=>(const PointValues&) const = default;  // NOLINT(modernize-use-nullptr)
};

PointValues group_values(const Task& sweep, int point) {
  PointValues values;
  locate(sweep.asked, point, [&](const Axis& axis, std::size_t index) {
    const catalog::Param* param = find_named(sweep.recipe.params, axis.name);
    const bool decides_on_image = std::ranges::any_of(sweep.recipe.steps, [&](const catalog::StepSpec& step) {
      return step.when == axis.name && !step.image.empty();
    });
    if (param == nullptr || decides_on_image || axis.name == sweep.workload.image_param) {
      return values.resources.push_back(axis.values[index]);
    }
    if (catalog::is_path(*param)) values.paths.push_back(axis.values[index]);
    if (axis.targets.empty()) return values.params.push_back(axis.values[index]);
    for (const Target& target : axis.targets[index]) {
      values.forms.insert(form_of(target));
      for (const Entity& entity : target.entities) {
        if (!entity.alignment.empty()) values.params.push_back(entity.alignment);
      }
    }
  });
  return values;
}

void set_values_of_point(Task& task, const Task& sweep, int point, const Strings& datasets) {
  for (const auto& [name, text] : values_at(sweep.asked, point)) {
    if (find_named(task.recipe.params, name) != nullptr) task.request.params[name] = text;
  }
  task.request.targets = targets_at(sweep.asked, point);
  complete_params(task.request, task.recipe, datasets);
}

}  // namespace

Axis parse_axis(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals + 1 == text.size()) {
    fail(Fault::usage, "--sweep: '" + text + "' has no values", "write --sweep NAME=A,B,C or NAME=1..10");
  }
  Axis axis{.name = text.substr(0, equals)};
  for (const std::string& item : split(text.substr(equals + 1), ',')) append_values(axis.values, item);
  return axis;
}

void complete_sweep(Request& request, const catalog::Recipe& recipe, const Strings& datasets) {
  std::int64_t points = 1;
  for (Axis& axis : request.sweep) {
    at_place("--sweep " + axis.name, [&] { complete_axis(axis, request, recipe, datasets); });
    if ((points *= std::ssize(axis.values)) > most_points) reject_size();
    if (std::ranges::count(request.sweep, axis.name, &Axis::name) > 1 || request.params.contains(axis.name)) {
      fail(Fault::usage, "--sweep: '" + axis.name + "' is given twice", "put all its values in one --sweep");
    }
  }
}

int count_points(const Request& request) {
  int points = request.sweep.empty() ? 0 : 1;
  for (const Axis& axis : request.sweep) points *= static_cast<int>(axis.values.size());
  return points;
}

std::map<std::string, std::string> values_at(const Request& request, int point) {
  std::map<std::string, std::string> values;
  locate(request, point,
         [&](const Axis& axis, std::size_t index) { values[axis.name] = axis.values[index]; });
  return values;
}

Request at_point(Request request, const catalog::Recipe& recipe, int point) {
  if (request.commands.empty()) request.commands = commands_of(request, recipe);  // while it has the sweep
  for (const auto& [name, text] : values_at(request, point)) {
    if (find_named(recipe.params, name) != nullptr) {
      request.params[name] = text;
    } else if (name == "image") {
      request.image = text;
    } else if (name == "constraint") {
      request.slurm.values[name] = text;
      // The constraint may split the cards.
      if (request.all_gpus && find_named(request.sweep, "gpus") == nullptr) {
        request.gpus = std::max(1, gpus_on_node(request));
      }
    } else if (name == node_axis) {
      pin_to_node(request, text);
    } else {
      request.*find_named(resources(), name)->count = std::stoi(text);
      request.all_gpus &= name != "gpus";
    }
  }
  if (is_batch(request) && request.gpus > 1) request.gpus = 1;  // the others are for other points
  if (const Axis* replicas = find_replica_axis(request); replicas != nullptr && request.gpus > 1) {
    request.gpus = std::max(1, *request.gpus / static_cast<int>(replicas->values.size()));
    request.all_gpus = false;
  }
  request.targets = targets_at(request, point);
  for (const Axis& axis : request.sweep) {
    if (is_size_axis(axis.name) && axis.values.size() > 1) request.swept_sizes.push_back(axis.name);
  }
  request.sweep.clear();
  request.original.reset();
  return request;
}

fs::path point_folder(const fs::path& sweep_folder, int point) {
  return sweep_folder / "points" / std::to_string(point);
}

void plan_points(const Task& sweep, const World& world,
                 const std::function<void(int, const PlannedRun&)>& visit) {
  if (sweep.asked.sweep.empty()) return;
  const Strings datasets = keys_of(world.catalog.entries(catalog::Kind::dataset));
  std::map<Strings, Task> tasks;                       // by the values of the resources
  std::map<PointValues, std::pair<Task, Plan>> plans;  // in a batch
  PointValues last;
  for (int point = 0; point < count_points(sweep.asked); ++point) {
    const PointValues values = group_values(sweep, point);
    const bool has_same_resources = point > 0 && values.resources == last.resources;
    const fs::path folder = point_folder(sweep.facts.folder, point);
    if (const auto alike = plans.find(values); alike != plans.end()) {
      auto& [task, plan] = alike->second;
      task.facts.folder = folder;
      visit(point, {task, plan, true});
      continue;
    }
    at_place(fmt::format("point {}", point), [&] {
      const bool is_new = !tasks.contains(values.resources);
      if (is_new) {
        tasks.emplace(values.resources,
                      survey(at_point(sweep.asked, sweep.recipe, point), sweep.recipe, folder, world));
      }
      Task& task = tasks.at(values.resources);
      set_values_of_point(task, sweep, point, datasets);
      task.facts.folder = folder;
      task.facts.inputs = locate_inputs(task.request, task.recipe, folder, world);
      if (!is_new && (!has_same_resources || values.params != last.params)) {
        inspect_workload(task, world);
      } else {
        apply_inspection(task);
      }
      const Plan plan = make_plan(task);
      visit(point, {task, plan, !is_new && values.paths == last.paths});
      if (is_batch(sweep.asked) && plans.size() < most_plans_kept) plans.try_emplace(values, task, plan);
    });
    last = values;
  }
}

}  // namespace molrun::plan
