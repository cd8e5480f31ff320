// molrun plan
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "plan/explanation.hpp"
#include "plan/script.hpp"
#include "report/terminal.hpp"
#include "support/console.hpp"

namespace molrun {

int plan_command(const Strings& args, const World& world) {
  const Usage usage{
      .synopsis = "molrun plan RECIPE [INPUT...] [OPTIONS]",
      .description = "Show what run would do, why, and what is missing. Starts nothing and writes nothing.",
      .options = {{"script", "", "Print the steps as a shell script"}},
      .examples = {"molrun plan gromacs-bench topol.tpr --repeats 3",
                   "molrun plan gromacs-bench --out bench --script > bench.sh"}};
  const auto [arguments, id, task] = read_invocation("plan", usage, args, world);
  const Plan plan = make_plan(task);
  Explanation explanation = explain(task, plan, world.environment);
  try {
    RunFolder(task.facts.folder).require_unused();
  } catch (const Error& error) {
    explanation.problems.push_back(error.problem());
  }

  if (arguments.flag("json")) {
    print(plan_json(task, plan, explanation));
  } else if (arguments.flag("script")) {
    for (const std::string& warning : explanation.warnings) warn(warning);
    for (const Problem& problem : explanation.problems) warn(format_problem(problem));
    print(render_script(task, plan));
  } else {
    print(render_text(plan_report(task, plan, explanation)));
  }
  return 0;
}

}  // namespace molrun
