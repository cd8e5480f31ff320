#include "plan/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "store/image_files.hpp"
#include "support/console.hpp"

namespace molrun {
namespace {

std::string how_to_get(const Image& image, const Environment& environment) {
  if (!image.containerfile.empty()) return "built from " + image.containerfile.string();

  const bool bootstraps =
      !image.bootstrap.empty() && is_offline(environment) && !is_on_loopback(image.reference);
  return bootstraps ? "bootstrapped from Debian's packages" : "pulled from " + image.reference;
}

Section step_section(const Step& step, const Step& first) {
  Strings note;
  if (!step.summary.empty()) note.push_back(step.summary);
  // The first step's are in its whole command.
  for (const auto& [name, value] : step.command.env) {
    if (variable(first.command.env, name) != value) {
      note.push_back("With " + name + ("=" + shell_quote(value)));
    }
  }
  if (is_deferred(step)) note.push_back("Deferred: the command is settled by " + step.waits_for);
  const std::string after = step.needs.empty() ? "" : ", after " + join(step.needs, ", ");
  return {.title = "Step " + step.name + after,
          .note = join(note, "\n"),
          .code = "$ " + shell_line({step.command.argv})};
}

Section access_section(const Task& task, const Explanation& explanation) {
  Section section{.title = "What the steps can reach"};
  if (task.execution.image.empty()) {
    section.note = "There is no container, so all that you can.";
  } else {
    section.table.rows.assign(explanation.reach.begin(), explanation.reach.end());
  }
  return section;
}

}  // namespace

void add_reach(const Task& task, const Plan& plan, Explanation& explanation) {
  std::set<Strings>& rows = explanation.reach;
  for (const Step& step : plan.steps) {
    if (step.is_analysis) {
      rows.insert({"your files", "step " + step.name + " is molrun's own analysis, on the host"});
    }
    if (step.network) rows.insert({"the network", "in step " + step.name});
    for (const Mount& mount : launch_of(task, step).mounts) {
      rows.insert({mount.source, (mount.read_only ? "to read" : "to read and write") +
                                     (mount.target == mount.source ? "" : ", as " + mount.target.string())});
    }
  }
  for (const std::string& name : task.request.secrets) rows.insert({"$" + name, "from your environment"});
}

Strings unseen_arguments(const Task& task, const Plan& plan) {
  Strings warnings;
  const bool has_container = !task.execution.image.empty();
  const bool has_own_folder = std::ranges::any_of(task.facts.inputs, &Input::writable);  // it may start there
  std::vector<fs::path> seen;
  for (const Step& step : task.request.args.empty() ? std::vector<Step>{} : plan.steps) {
    for (const Mount& mount : launch_of(task, step).mounts) seen.push_back(mount.target);
  }
  const auto is_seen = [&](const fs::path& path) {
    return std::ranges::any_of(seen, [&](const fs::path& folder) { return is_within(path, folder); });
  };
  for (const std::string& argument : task.request.args) {
    const fs::path path = argument.substr(argument.find('=') + 1);
    if (path.empty() || !is_present(task.request.command_line.directory / path)) continue;
    if (path.is_relative() && !has_own_folder) {
      warnings.push_back("steps start in the run folder, and so do not find " + path.string() +
                         "; give its absolute path");
    } else if (path.is_absolute() && has_container && !is_seen(path)) {
      warnings.push_back("the container does not see this machine's " + path.string() +
                         "; if it should, add --bind");
    }
  }
  return warnings;
}

Explanation explain(const Task& task, const Plan& plan, const Environment& environment) {
  Runtime& runtime = *task.execution.runtime;
  Explanation explanation{.notes = task.execution.notes,
                          .warnings = task.execution.warnings,
                          .problems = find_problems(task, plan)};
  append(explanation.notes, plan.notes);
  append(explanation.warnings, unseen_arguments(task, plan));
  add_reach(task, plan, explanation);
  if (!task.execution.is_remote &&
      std::ranges::any_of(plan.steps, [&](const Step& step) { return needs_lease(lease_request_of(task, step)); })) {
    explanation.notes.push_back(
        "a step waits for its GPUs and cores, and which it gets is settled then; leases are in " +
        task.execution.lease_request.folder.string());
  }
  for (const Input& input : task.facts.inputs) {
    if (input.absent_dataset.empty()) continue;
    explanation.problems.push_back({"dataset " + input.absent_dataset + " is not on this machine",
                                    "molrun prepare downloads it, and so does molrun run"});
  }
  if (!task.execution.image.empty() && task.execution.image_is_settled &&
      task.execution.image.front().image.file.empty()) {
    const auto& [image, reference] = task.execution.image.front();
    const fs::path& file = task.execution.image_file;
    if (const ImageStore* store = runtime.images()) explanation.image_id = store->peek(reference);
    if (is_present(file)) explanation.image_id = id_of_image_file(file);
    // Only starting the runtime could tell for certain that it is absent.
    const std::string unless = "unless image " + full_name(image) + " is here already, ";
    if (const auto problem = why_unobtainable(image, environment); problem && !explanation.image_id) {
      explanation.problems.push_back({unless + "there is no way to get it", problem->hint});
    } else if (!explanation.image_id) {
      explanation.notes.push_back(unless + "it is " + how_to_get(image, environment) +
                                  (file.empty() ? "" : ", and converted to " + file.string()));
    }
  }
  append(explanation.notes, runtime.notes());
  return explanation;
}

Document plan_report(const Task& task, const Plan& plan, const Explanation& explanation) {
  Table setting{.rows = {{"folder", task.facts.folder},
                         {"site", task.request.site.name},
                         {"runtime", task.request.runtime},
                         {"scheduler", task.request.scheduler}}};
  if (!task.execution.image.empty()) {
    setting.rows.push_back({"image", task.execution.image.front().reference});
  }
  if (const Enrolment& enrolment = task.request.enrolment; !enrolment.course.empty()) {
    setting.rows.push_back({"class", enrolment.course});
    if (!enrolment.hand_in.empty()) setting.rows.push_back({"hand-in", enrolment.hand_in});
  }
  if (const LeaseRequest& wanted = task.execution.lease_request; !wanted.candidates.empty()) {
    setting.rows.push_back({"GPUs", fmt::format("{} of {}", wanted.gpus, describe(wanted.candidates.front()))});
  }
  Table params;
  for (const auto& [name, text] : task.request.params) params.rows.push_back({name, text});
  Strings problems;
  for (const Problem& problem : explanation.problems) problems.push_back(format_problem(problem));

  Document document{.title = "Plan for " + task.recipe.name, .subtitle = task.recipe.summary};
  document.sections.push_back({.title = "Where", .table = setting});
  if (!params.rows.empty()) document.sections.push_back({.title = "Parameters", .table = params});
  for (const Step& step : plan.steps) document.sections.push_back(step_section(step, plan.steps.front()));
  if (!plan.steps.empty()) {
    document.sections.push_back({.title = "The first step's whole command (--json has them all)",
                                 .code = "$ " + shell_line(full_command(task, plan.steps.front()))});
  }
  document.sections.push_back(access_section(task, explanation));
  if (!explanation.notes.empty()) {
    document.sections.push_back({.title = "Notes", .note = join(explanation.notes, "\n")});
  }
  if (!explanation.warnings.empty()) {
    document.sections.push_back({.title = "Warnings", .note = join(explanation.warnings, "\n")});
  }
  if (!problems.empty()) document.sections.push_back({.title = "Problems", .note = join(problems, "\n")});
  return document;
}

}  // namespace molrun
