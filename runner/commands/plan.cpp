#include "commands/plan.hpp"

#include <algorithm>
#include <iterator>

#include "execution/run_folder.hpp"
#include "plan/script.hpp"
#include "plan/sweep.hpp"
#include "schedulers/run_control.hpp"

namespace molrun::commands {

RunPreview plan_recipe(const ChosenRecipe& chosen, const RunOptions& options, const plan::World& world) {
  return preview_task(survey_new_run(build_request(chosen, options, world), chosen, options, world).task,
                      world, false);
}

RunPreview preview_task(plan::Task surveyed, const plan::World& world, bool is_resume) {
  RunPreview preview{.task = std::move(surveyed)};
  const plan::Task& task = preview.task;
  preview.plan = plan::make_plan(task);
  plan::Explanation& explanation = preview.explanation;
  const runs::RunCheck check = schedulers::check_start(
      task, world, is_resume,
      [&](const plan::PlannedRun& run) { plan::explain_run(run, task, world.environment, explanation); });
  explanation.warnings = check.warnings;
  std::ranges::transform(check.problems, std::inserter(explanation.problems, explanation.problems.begin()),
                         &Error::problem);
  preview.submission = schedulers::scheduler_named(runs::scheduler_of(task)).plan(task, world);
  if (const int points = plan::count_points(task.asked)) {
    const std::string parts = plan::is_batch(task.asked)
                                  ? "the targets are predicted in " + count_of(points, "group")
                                  : "the sweep has " + count_of(points, "point");
    explanation.notes.push_back(parts + "; the GPUs and steps shown are those of the first");
  }
  return preview;
}

std::string preview_script(const RunPreview& preview) {
  if (!preview.submission.jobs.empty()) return preview.submission.script;
  if (plan::count_points(preview.task.asked) > 0) {
    fail(Fault::usage, "a sweep has a script only for Slurm",
         "plan a single run without --sweep, or name a cluster with --site");
  }
  return plan::render_script(preview.task, preview.plan);
}

report::Document preview_report(const RunPreview& preview) {
  report::Document report = plan::plan_report(preview.task, preview.plan, preview.explanation);
  if (!preview.submission.jobs.empty()) {
    report.sections.insert(report.sections.begin() + 1, preview.submission.section);
  }
  return report;
}

}  // namespace molrun::commands
