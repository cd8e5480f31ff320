#include "plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plan/recipe_steps.hpp"
#include "support/hash.hpp"

namespace molrun {
namespace {

int cpus_of(const Task& task) { return task.request.cpus.value_or(task.facts.machine.usable_cpus); }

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
    if (!is_within(input.path, facts.folder)) add({input.path, input.path, true});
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
  const WorkContext context{
      .params = params, .env = task.request.env, .facts = task.facts, .cpus = cpus_of(task)};
  Plan plan{plan_recipe_steps(task.recipe, task.request, context), context.cpus};
  if (task.workload) task.workload(context, plan);
  require_one_writer(plan, task.recipe);
  return plan;
}

Launch launch_of(const Task& task, const Step& step) {
  Launch launch{
      .command = {.argv = step.command.argv, .env = task.request.env},
      .name = fmt::format("molrun-{}-{}", sha256(task.facts.folder.string()).substr(0, 12), step.name),
      .image = task.software.image.empty() ? "" : task.software.image.front().reference,
      .directory = task.facts.folder,
      .mounts = mounts_of(task),
      .network = step.network};
  Environment& env = launch.command.env;  // the first to set a variable wins
  env.insert(step.command.env.begin(), step.command.env.end());
  env.emplace("OMP_NUM_THREADS", std::to_string(step.cpus > 0 ? step.cpus : cpus_of(task)));
  env[step_variable] = launch.name;
  return launch;
}

Command full_command(const Task& task, const Step& step) {
  return task.software.runtime->wrap(launch_of(task, step));
}

std::vector<Problem> find_problems(const Task& task, const Plan& plan) {
  std::vector<Problem> problems = missing_resources(task.request, task.facts.machine);
  for (const Step& step : plan.steps) {
    if (step.has_placeholders && contains(step.command.argv.front(), "{{")) continue;
    for (const Problem& problem : task.software.runtime->problems(launch_of(task, step))) {
      if (std::ranges::find(problems, problem.message, &Problem::message) == problems.end()) {
        problems.push_back(problem);
      }
    }
  }
  return problems;
}

}  // namespace molrun
