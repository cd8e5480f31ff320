#include "plan/child_runs.hpp"

#include <algorithm>

namespace molrun::plan {
namespace {

void move_recipe(catalog::Recipe& recipe, const fs::path& file) {
  recipe.source = file;
  for (const catalog::StepSpec& step : recipe.steps) {
    if (!step.call) continue;
    move_recipe(recipe.children.at(step.call->recipe),
                catalog::child_recipe_folder(file.parent_path(), step.name) / catalog::child_recipe_file);
  }
}

// The child gets its parent's settings, and nothing of what the parent was asked to run.
Request settings_for_child(const Task& parent, const Step& step) {
  Request request = parent.asked;
  request.params = step.call.value().params;
  request.args.clear();
  request.targets.clear();
  request.until.clear();
  request.found_folders.clear();
  request.commands.clear();
  request.pending_params.clear();
  request.original.reset();
  request.enrolment.defaulted.clear();
  request.parent = parent.facts.folder;
  request.image = step.image;
  request.env.insert(step.command.env.begin(), step.command.env.end());
  for (const auto& [name, value] : step.recipe_env) request.inherited_env[name] = value;
  if (step.cpus > 0) request.cpus = step.cpus;
  request.nodes = step.nodes > 1 ? std::optional(step.nodes) : std::nullopt;
  // Where nobody has said how many GPUs the run has, each child has the number in its own recipe.
  if (step.call->has_gpus || request.gpus || parent.recipe.gpus > 0) request.gpus = step.gpus;
  return request;
}

// Builds the request of one child run.
class ChildRequest {
 public:
  ChildRequest(const Task& parent, const Step& step, const World& world, bool is_preview)
      : parent_(parent),
        world_(world),
        is_preview_(is_preview),
        has_needs_(!step.needs.empty()),
        recipe_(parent.recipe.children.at(step.call.value().recipe)),
        request_(settings_for_child(parent, step)),
        inputs_(step.call.value().inputs),
        folder_(parent.facts.folder / step.name) {
    if (!is_preview) {
      move_recipe(recipe_, catalog::child_recipe_folder(recipe_folder(parent.facts.folder), step.name) /
                               catalog::child_recipe_file);
    }
    request_.recipe = recipe_.source;
    if (!reads_inputs()) give_inputs_to_params();
    locate_files();
    if (!is_preview) bind_paths_in_texts();
  }

  // Whether the child's steps cannot be planned until an earlier step has run.
  [[nodiscard]] bool is_unknown() const { return is_unknown_; }

  Task survey(const std::map<std::string, std::vector<fs::path>>& found_folders) {
    if (is_unknown_) {
      request_.awaits_results = true;
      for (catalog::Param& param : recipe_.params) param.required = false;
    } else if (reads_inputs()) {
      world_.workloads.at(recipe_.uses).read_operands(inputs_, request_);
    }
    for (const auto& [name, folders] : found_folders) {
      if (!request_.params.contains(name)) request_.found_folders[name] = folders;
    }
    return molrun::plan::survey(request_, recipe_, folder_, world_, parent_.gpus_elsewhere);
  }

 private:
  [[nodiscard]] bool reads_inputs() const {
    return world_.workloads.contains(recipe_.uses) && world_.workloads.at(recipe_.uses).read_operands;
  }

  void give_inputs_to_params() {
    auto input = inputs_.begin();
    for (const catalog::Param& param : recipe_.params) {
      if (param.positional && input != inputs_.end() && !request_.params.contains(param.name)) {
        request_.params[param.name] = *input++;
      }
    }
    if (input != inputs_.end()) {
      fail(Fault::usage, recipe_.name + " has no parameter left for the input '" + *input + "'",
           "give parameters by their names, under with:");
    }
    inputs_.clear();
  }

  void locate_files() {
    for (const catalog::Param& param : recipe_.params) {
      if (!request_.params.contains(param.name)) continue;
      std::string& text = request_.params.at(param.name);
      if (lacks_result(text)) {
        request_.params.erase(param.name);
        is_unknown_ = true;
        continue;
      }
      if (!catalog::is_path(param)) continue;
      text = locate(text);
      if (is_pending(text)) request_.pending_params.push_back(param.name);
    }
    for (std::string& text : inputs_) {
      text = locate(text);
      is_unknown_ |= is_pending(text);
    }
  }

  // A path may also reach the child in a variable, or in a parameter that is plain text.
  void bind_paths_in_texts() {
    std::string texts;
    for (const Environment* env : {&request_.env, &request_.inherited_env}) {
      for (const auto& entry : *env) texts += entry.second + "\n";
    }
    for (const catalog::Param& param : recipe_.params) {
      if (!catalog::is_path(param)) texts += variable(request_.params, param.name) + "\n";
    }
    std::vector<fs::path> paths{parent_.facts.folder};
    for (const Input& input : parent_.facts.inputs) {
      if (!is_within(input.path, parent_.facts.folder)) paths.push_back(input.path);
    }
    for (const fs::path& path : paths) {
      if (contains(texts, path.string())) request_.binds.insert(request_.binds.begin(), {path, path, true});
    }
  }

  [[nodiscard]] bool lacks_result(const std::string& text) const {
    return is_preview_ && contains(text, "{{steps.");
  }

  [[nodiscard]] bool is_pending(const fs::path& path) const {
    const auto is_it = [&](const Input& input) { return input.is_pending && is_within(path, input.path); };
    return is_preview_ && ((has_needs_ && is_within(path, parent_.facts.folder)) ||
                           path == parent_.facts.folder || std::ranges::any_of(parent_.facts.inputs, is_it));
  }

  // Before a run has begun, or has brought its copies up to date, only the originals can be read.
  [[nodiscard]] std::string locate(const std::string& text) const {
    const fs::path path = (parent_.facts.folder / text).lexically_normal();
    if (!is_present(path) && world_.catalog.entries(catalog::Kind::dataset).contains(text)) return text;
    for (const Input& input : parent_.facts.inputs) {
      if (is_preview_ && input.path == path && !input.absent_dataset.empty()) return input.absent_dataset;
      if (is_preview_ && input.path == path && is_present(input.source)) return input.source;
    }
    if (!is_preview_ && !is_present(path)) {
      fail(Fault::usage, path.string() + ": there is no such file",
           "a relative path is in the run folder, unless it names a file beside the recipe; give a folder by "
           "its absolute path");
    }
    return path;
  }

  const Task& parent_;
  const World& world_;
  bool is_preview_;
  bool has_needs_;
  catalog::Recipe recipe_;
  Request request_;
  Strings inputs_;
  fs::path folder_;
  bool is_unknown_ = false;
};

void visit_with_children(const PlannedRun& run, const World& world,
                         const std::function<void(const PlannedRun&)>& visit) {
  visit(run);
  for (const Step& step : run.plan.steps) {
    if (!step.call) continue;
    const ChildPreview child = preview_child(run.task, step, world);
    at_place("step '" + step.name + "'", [&] {
      if (child.task.asked.sweep.empty()) return visit_with_children({child.task, child.plan}, world, visit);
      for_each_planned_run(child.task, world, visit);
    });
  }
}

}  // namespace

Task survey_child(const Task& parent, const Step& step, const World& world,
                  const std::map<std::string, std::vector<fs::path>>& found_folders) {
  return at_place("step '" + step.name + "'",
                  [&] { return ChildRequest(parent, step, world, false).survey(found_folders); });
}

ChildPreview preview_child(const Task& parent, const Step& step, const World& world) {
  return at_place("step '" + step.name + "'", [&] {
    ChildRequest request(parent, step, world, true);
    ChildPreview child{request.survey({})};
    if (!request.is_unknown() && child.task.asked.sweep.empty()) {
      child.plan = make_plan(child.task);
    } else {
      child.plan.cpus = cpus_for(child.task.execution, child.task.facts.machine);
      child.plan.gpus = child.task.asked.gpus.value_or(child.task.recipe.gpus);
      child.plan.nodes = child.task.request.nodes.value_or(1);
    }
    return child;
  });
}

void for_each_planned_run(const Task& task, const World& world,
                          const std::function<void(const PlannedRun&)>& visit) {
  if (task.asked.sweep.empty()) return visit_with_children({task, make_plan(task)}, world, visit);
  plan_points(task, world,
              [&](int /*point*/, const PlannedRun& run) { visit_with_children(run, world, visit); });
}

}  // namespace molrun::plan
