#include "plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plan/recipe_steps.hpp"
#include "support/hash.hpp"

namespace molrun {
namespace {

int cpus_of(const Task& task) { return cpus_for(task.equipment, task.facts.machine); }

std::string mark_of(const Task& task, const Step& step) {
  return fmt::format("molrun-{}-{}", sha256(task.facts.folder.string()).substr(0, 12), step.name);
}

void require_use_of_gpus(const Task& task, const Plan& plan) {
  if (task.asked.gpus.value_or(0) == 0 ||
      std::ranges::any_of(plan.steps, [](const Step& step) { return step.gpus > 0; })) {
    return;
  }
  fail(Fault::usage, "--gpus: no step of " + task.recipe.name + " uses a GPU", "leave the option out");
}

void require_one_writer(const Plan& plan, const Recipe& recipe) {
  std::map<fs::path, std::string> writers;
  for (const char* own : {"run.json", "report.html", "inputs", "logs", "state", "previous"}) {
    writers[own] = "molrun";
  }
  for (const Step& step : plan.steps) {
    for (const fs::path& output : step.outputs) {
      for (const auto& [path, writer] : writers) {
        if (!is_within(output, path) && !is_within(path, output)) continue;
        const StepSpec* spec = find_named(recipe.steps, step.name);
        fail(Fault::usage,
             fmt::format("{}: step '{}' would write {}, but {} writes {}",
                         spec != nullptr ? spec->place : recipe.source.string(), step.name, output.string(),
                         writer, path.string()),
             "each file has one writer: give the output another name");
      }
    }
    for (const fs::path& output : step.outputs) writers[output] = "step '" + step.name + "'";
  }
}

// Paths are the same inside and outside, so one command serves every runtime.
std::vector<Mount> mounts_of(const Task& task) {
  const Facts& facts = task.facts;
  std::vector<Mount> mounts;
  const auto add = [&](const Mount& mount) {
    std::erase_if(mounts, [&](const Mount& other) { return other.target == mount.target; });
    mounts.push_back(mount);
  };
  // Of two at one place the later wins: a user's bind can make an input folder writable.
  for (const Input& input : facts.inputs) {
    const fs::path folder = input.path.parent_path();
    const fs::path path = input.with_folder && !is_system_folder(folder) ? folder : input.path;
    if (!is_within(path, facts.folder)) add({path, path, true});
  }
  for (const Input& input : facts.inputs) {
    if (!input.writable) continue;
    std::erase_if(mounts, [&](const Mount& other) { return is_within(other.target, input.path); });
    add({input.path, input.path, false});
  }
  for (const Mount& bind : task.request.binds) add(bind);
  add({facts.folder, facts.folder, false});
  const bool reads_copies =
      std::ranges::any_of(facts.inputs, [](const Input& input) { return input.name != recipe_input; });
  if (reads_copies) add({inputs_folder(facts.folder), inputs_folder(facts.folder), true});
  return mounts;
}

}  // namespace

Plan make_plan(const Task& task) {
  const Values params = typed_params(task.request, task.recipe);
  const WorkContext context{.params = params,
                            .env = task.request.env,
                            .facts = task.facts,
                            .cpus = cpus_of(task),
                            .gpus = task.equipment.wish.gpus};
  Plan plan{plan_recipe_steps(task.recipe, task.request, context), context.cpus, context.gpus};
  if (task.workload) task.workload(context, plan);
  require_one_writer(plan, task.recipe);
  require_use_of_gpus(task, plan);
  return plan;
}

Wish wish_of(const Task& task, const Step& step) {
  Wish wish = task.equipment.wish;
  wish.mark = mark_of(task, step);
  wish.gpus = step.gpus;
  wish.cpus = task.request.cpus.value_or(step.cpus);
  return wish;
}

Launch launch_of(const Task& task, const Step& step) {
  Launch launch{.command = {.argv = step.command.argv, .env = task.request.env},
                .name = mark_of(task, step),
                .directory = task.facts.folder,
                .mounts = mounts_of(task),
                .network = step.network};
  Environment& env = launch.command.env;  // the first to set a variable wins
  env.insert(step.command.env.begin(), step.command.env.end());
  env.emplace("OMP_NUM_THREADS", std::to_string(step.cpus > 0 ? step.cpus : cpus_of(task)));
  env[step_variable] = launch.name;
  const auto& grants = task.facts.grants;
  equip(launch, task.equipment,
        grants.contains(step.name) ? grants.at(step.name) : likely_grant(wish_of(task, step)));
  return launch;
}

Command full_command(const Task& task, const Step& step) {
  return task.equipment.runtime->wrap(launch_of(task, step));
}

std::vector<Problem> find_problems(const Task& task, const Plan& plan) {
  std::vector<Problem> problems = task.equipment.problems;
  for (const Step& step : plan.steps) {
    if (step.has_placeholders && contains(step.command.argv.front(), "{{")) continue;
    for (const Problem& problem : task.equipment.runtime->problems(launch_of(task, step))) {
      if (std::ranges::find(problems, problem.message, &Problem::message) == problems.end()) {
        problems.push_back(problem);
      }
    }
  }
  return problems;
}

}  // namespace molrun
