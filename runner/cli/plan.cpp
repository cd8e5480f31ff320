// molrun plan
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "plan/explanation.hpp"
#include "plan/script.hpp"
#include "plan/sweep.hpp"
#include "report/terminal.hpp"
#include "support/console.hpp"

namespace molrun {

int print_plan(const Task& task, const Arguments& arguments, const World& world, bool is_resume) {
  const Plan plan = make_plan(task);
  Explanation explanation = explain(task, plan, world.environment);
  std::vector<PlannedJob> jobs;
  if (task.execution.is_remote) jobs = plan_jobs(task, world);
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
    if (arguments.flag("script") && jobs.empty()) {
      fail(Fault::usage, "a sweep has a script only for Slurm",
           "plan one of its points, or name a cluster with --site");
    }
  }
  if (!is_resume) {
    try {
      RunFolder(task.facts.folder).require_unused();
    } catch (const Error& error) {
      explanation.problems.push_back(error.problem());
    }
  }

  if (arguments.flag("json")) {
    print(plan_json(task, plan, explanation, jobs));
  } else if (arguments.flag("script")) {
    for (const std::string& warning : explanation.warnings) warn(warning);
    for (const Problem& problem : explanation.problems) warn(format_problem(problem));
    print_as_it_is(jobs.empty() ? render_script(task, plan) : script_for_all(jobs));
  } else {
    Document report = plan_report(task, plan, explanation);
    if (!jobs.empty()) report.sections.insert(report.sections.begin() + 1, jobs_section(task.request, jobs));
    print(render_text(report));
  }
  return 0;
}

int plan_command(const Strings& args, const World& world) {
  const Usage usage{
      .synopsis = "molrun plan RECIPE [INPUT...] [OPTIONS]",
      .description = "Show what run would do, why, and what is missing. Runs no step and writes nothing.",
      .options = {{"script", "", "Print the steps as a shell script; for a cluster, as one for sbatch"}},
      .examples = {"molrun plan gromacs-bench topol.tpr --repeats 3",
                   "molrun plan gromacs-bench --out bench --script > bench.sh"}};
  const auto [arguments, id, task] = invocation_of(read_wording("plan", usage, args, world), world);
  return print_plan(task, arguments, world);
}

}  // namespace molrun
