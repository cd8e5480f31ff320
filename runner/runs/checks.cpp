#include "runs/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "classes/limits.hpp"
#include "host/visibility.hpp"
#include "plan/child_runs.hpp"
#include "plan/explanation.hpp"
#include "plan/scaling_curve.hpp"

namespace molrun::runs {
namespace {

std::vector<Problem> allocation_problems(const plan::Task& task, const Environment& environment) {
  const auto& allocation = task.execution.allocation;
  std::vector<Problem> problems;
  if (allocation && task.request.nodes > allocation->nodes) {
    problems.push_back(
        {fmt::format("--nodes {}: this allocation has {}", *task.request.nodes, allocation->nodes),
         "ask for fewer, or leave the allocation so that molrun submits a job"});
  }
  // Not every cluster hides the GPUs that it has given to others.
  const auto is_set = [&](const std::string& name) {
    return environment.contains(name) || task.request.env.contains(name);
  };
  if (allocation && allocation->gpus == 0 && task.request.gpus > 0 &&
      std::ranges::none_of(host::visibility_variables(), is_set)) {
    problems.push_back({"this allocation has no GPU",
                        "get one with --gres=gpu:1; where Slurm does not manage the GPUs, name yours in "
                        "ROCR_VISIBLE_DEVICES"});
  }
  return problems;
}

}  // namespace

RunCheck check_runs(const plan::Task& task, const plan::World& world,
                    const std::function<void(const plan::PlannedRun&)>& visit) {
  RunCheck check;
  std::set<std::string> seen;
  const auto add_problems = [&](const std::vector<Problem>& problems) {
    for (const Problem& problem : problems) {
      if (seen.insert(problem.message).second) check.problems.emplace_back(Fault::machine, problem);
    }
  };
  const auto add_warnings = [&](const Strings& warnings) {
    for (const std::string& warning : warnings) {
      if (seen.insert(warning).second) check.warnings.push_back(warning);
    }
  };
  add_problems(plan::problems_of(task));
  add_warnings(plan::warnings_of(task));
  plan::PlannedCurve curve(task);
  plan::for_each_planned_run(task, world, [&](const plan::PlannedRun& run) {
    curve.add(run);
    if (!run.is_like_last) {
      classes::require_class_limits(run.task.request);
      add_problems(plan::find_problems(run.task, run.plan));
      add_problems(allocation_problems(run.task, world.environment));
      add_warnings(
          classes::time_warnings(run.task.request, run.plan.system.value_or(plan::SystemOverview{}).seconds));
      add_warnings(plan::unseen_arguments(run.task, run.plan));
    }
    add_problems(run.task.workload.problems);
    add_problems(run.plan.problems);
    // a batch has spoken for all its targets
    if (!plan::is_batch(task.asked)) {
      add_warnings(plan::warnings_of(run.task));
    }
    if (visit) visit(run);
  });
  add_warnings(curve.changes());
  return check;
}

}  // namespace molrun::runs
