#include "commands/plan.hpp"

#include <algorithm>

#include "execution/run_folder.hpp"
#include "plan/script.hpp"
#include "plan/sweep.hpp"

namespace molrun {

RunPreview plan_recipe(const ChosenRecipe& chosen, const RunOptions& options, const World& world) {
  return preview_task(survey_new_run(build_request(chosen, options, world), chosen, options, world).task,
                      world, false);
}

RunPreview preview_task(Task surveyed, const World& world, bool is_resume) {
  RunPreview preview{.task = std::move(surveyed)};
  const Task& task = preview.task;
  preview.plan = make_plan(task);
  Explanation& explanation = preview.explanation = explain(task, preview.plan, world.environment);
  if (task.execution.is_remote) preview.jobs = plan_jobs(task, world);
  const bool sweeps_paths = std::ranges::any_of(task.asked.sweep, [&](const Axis& axis) {
    const Param* param = find_named(task.recipe.params, axis.name);
    return param != nullptr && is_path(*param);
  });
  // Planning each point also brings out its complaints, as planning the jobs does.
  if (sweeps_paths || !task.execution.is_remote) {
    plan_points(task, world, [&](int /*point*/, const Task& point, const Plan& own) {
      if (sweeps_paths) add_reach(point, own, explanation);
    });
  }
  if (const int points = count_points(task.asked)) {
    explanation.notes.push_back("the sweep has " + count_of(points, "point") +
                                "; the GPUs and steps shown are those of the first");
  }
  if (!is_resume) {
    try {
      RunFolder(task.facts.folder).require_unused();
    } catch (const Error& error) {
      explanation.problems.push_back(error.problem());
    }
  }
  return preview;
}

std::string preview_script(const RunPreview& preview) {
  if (!preview.jobs.empty()) return script_for_all(preview.jobs);
  if (count_points(preview.task.asked) > 0) {
    fail(Fault::usage, "a sweep has a script only for Slurm",
         "plan one of its points, or name a cluster with --site");
  }
  return render_script(preview.task, preview.plan);
}

Document preview_report(const RunPreview& preview) {
  Document report = plan_report(preview.task, preview.plan, preview.explanation);
  if (!preview.jobs.empty()) {
    report.sections.insert(report.sections.begin() + 1, jobs_section(preview.task.request, preview.jobs));
  }
  return report;
}

}  // namespace molrun
