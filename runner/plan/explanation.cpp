#include "plan/explanation.hpp"

#include "support/console.hpp"

namespace molrun {
namespace {

std::string how_to_get(const Image& image, const Environment& environment) {
  if (!image.containerfile.empty()) return "built from " + image.containerfile.string();

  const bool bootstraps =
      !image.bootstrap.empty() && is_offline(environment) && !is_on_loopback(image.reference);
  return bootstraps ? "bootstrapped from Debian's packages" : "pulled from " + image.reference;
}

Section step_section(const Step& step) {
  Strings note;
  if (!step.summary.empty()) note.push_back(step.summary);
  if (is_deferred(step)) note.push_back("Deferred: the command is settled by " + step.waits_for);
  const std::string after = step.needs.empty() ? "" : ", after " + join(step.needs, ", ");
  return {.title = "Step " + step.name + after,
          .note = join(note, "\n"),
          .code = "$ " + shell_line({step.command.argv})};
}

}  // namespace

Explanation explain(const Task& task, const Plan& plan, const Environment& environment) {
  Runtime& runtime = *task.software.runtime;
  Explanation explanation{.notes = plan.notes, .problems = find_problems(task, plan)};
  if (const ImageStore* store = runtime.images()) {
    const auto& [image, reference] = task.software.image.front();
    explanation.image_id = store->peek(reference);
    // Only starting the runtime could tell for certain that it is absent.
    const std::string unless = "unless image " + image.name + " is here already, ";
    if (const auto problem = why_unobtainable(image, environment); problem && !explanation.image_id) {
      explanation.problems.push_back({unless + "there is no way to get it", problem->hint});
    } else if (!explanation.image_id) {
      explanation.notes.push_back(unless + "it is " + how_to_get(image, environment));
    }
  }
  append(explanation.notes, runtime.notes());
  return explanation;
}

Document plan_report(const Task& task, const Plan& plan, const Explanation& explanation) {
  Table setting{.rows = {{"folder", task.facts.folder},
                         {"site", task.request.site},
                         {"runtime", task.request.runtime}}};
  if (!task.software.image.empty()) setting.rows.push_back({"image", task.software.image.front().reference});
  Table params;
  for (const auto& [name, text] : task.request.params) params.rows.push_back({name, text});
  Strings problems;
  for (const Problem& problem : explanation.problems) problems.push_back(format_problem(problem));

  Document document{.title = "Plan for " + task.recipe.name, .subtitle = task.recipe.summary};
  document.sections.push_back({.title = "Where", .table = setting});
  if (!params.rows.empty()) document.sections.push_back({.title = "Parameters", .table = params});
  for (const Step& step : plan.steps) document.sections.push_back(step_section(step));
  if (!plan.steps.empty()) {
    document.sections.push_back({.title = "The first step's whole command (--script shows them all)",
                                 .code = "$ " + shell_line(full_command(task, plan.steps.front()))});
  }
  if (!explanation.notes.empty()) {
    document.sections.push_back({.title = "Notes", .note = join(explanation.notes, "\n")});
  }
  if (!problems.empty()) document.sections.push_back({.title = "Problems", .note = join(problems, "\n")});
  return document;
}

}  // namespace molrun
