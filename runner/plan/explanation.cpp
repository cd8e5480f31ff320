#include "plan/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "store/image_files.hpp"
#include "support/console.hpp"
#include "support/time.hpp"

namespace molrun::plan {
namespace {

std::string how_to_get(const catalog::Image& image, const Environment& environment) {
  if (!image.containerfile.empty()) return "built from " + image.containerfile.string();

  const bool bootstraps =
      !image.bootstrap.empty() && store::is_offline(environment) && !store::is_on_loopback(image.reference);
  return bootstraps ? "bootstrapped from Debian's packages" : "pulled from " + image.reference;
}

report::Section step_section(const Step& step, const Step& first) {
  Strings note;
  if (!step.summary.empty()) note.push_back(step.summary);
  if (!step.image.empty()) note.push_back("In the image " + step.image);
  // The first step's are in its whole command.
  for (const auto& [name, value] : step.command.env) {
    if (variable(first.command.env, name) != value) {
      note.push_back("With " + name + ("=" + shell_quote(value)));
    }
  }
  if (is_deferred(step)) note.push_back("Deferred: the final command depends on " + step.waits_for);
  const std::string after = step.needs.empty() ? "" : ", after " + join(step.needs, ", ");
  return {.title = "Step " + step.name + after,
          .note = join(note, "\n"),
          .code = "$ " + shell_line({step.command.argv})};
}

report::Section system_section(const SystemOverview& system) {
  Strings lines{fmt::format("{}, {} and {}; about {} atoms in all, {} of disk and very roughly {}",
                            count_of(system.chains, "chain"), count_of(system.residues, "residue"),
                            count_of(std::ssize(system.ligands), "ligand"), system.atoms,
                            format_bytes(system.disk_bytes), format_duration(system.seconds))};
  for (const LigandOverview& ligand : system.ligands) lines.push_back("ligand: " + ligand.where);
  for (const preparation::Change& change : system.changes) lines.push_back(describe(change));
  return {.title = "The system", .note = join(lines, "\n")};
}

report::Section access_section(const Task& task, const Explanation& explanation) {
  report::Section section{.title = "What the steps can reach"};
  if (!runtimes::uses_images(*task.execution.runtime)) {
    section.note = "There is no container, so steps can read and write every file that you can.";
  } else {
    section.table.rows.assign(explanation.reach.begin(), explanation.reach.end());
  }
  return section;
}

void add_reach(const Task& task, const Plan& plan, Explanation& explanation) {
  std::set<Strings>& rows = explanation.reach;
  for (const Step& step : plan.steps) {
    if (step.call) continue;
    if (step.is_analysis) {
      rows.insert({"your files", "step " + step.name + " is molrun's own analysis, on the host"});
    }
    if (step.network) rows.insert({"the network", "in step " + step.name});
    for (const catalog::Mount& mount : launch_of(task, step).mounts) {
      rows.insert({mount.source, (mount.read_only ? "to read" : "to read and write") +
                                     (mount.target == mount.source ? "" : ", as " + mount.target.string())});
    }
  }
  for (const std::string& name : task.request.secrets) rows.insert({"$" + name, "from your environment"});
}

void add_notes(const Strings& notes, Explanation& explanation) {
  for (const std::string& note : notes) {
    if (!is_one_of(note, explanation.notes)) explanation.notes.push_back(note);
  }
}

void add_problem(const Problem& problem, Explanation& explanation) {
  std::vector<Problem>& known = explanation.problems;
  if (std::ranges::find(known, problem.message, &Problem::message) == known.end()) known.push_back(problem);
}

// Returns the image's id, if the image is known to be here.
std::optional<std::string> explain_image(const ExecutionEnvironment& execution,
                                         const Environment& environment, Explanation& explanation) {
  if (execution.image.empty() || !execution.image_is_settled || !execution.image.front().image.file.empty()) {
    return std::nullopt;
  }
  const auto& [image, reference, download] = execution.image.front();
  const fs::path& file = execution.image_file;
  if (is_present(file)) return store::id_of_image_file(file);
  if (const runtimes::ImageStore* store = execution.runtime->images()) {
    if (auto id = store->peek(reference)) return id;
  }
  // Only starting the runtime could tell for certain that it is absent.
  const std::string unless = "unless image " + catalog::full_name(image) + " is here already, ";
  if (const auto problem = store::why_unobtainable(image, environment)) {
    add_problem({unless + "there is no way to get it", problem->hint}, explanation);
  } else {
    add_notes({unless + "it is " + how_to_get(image, environment) +
               (file.empty() ? "" : ", and converted to " + file.string())},
              explanation);
  }
  return std::nullopt;
}

report::Section child_run_section(const Task& child, const Plan& plan, const fs::path& name) {
  report::Section section{.title = "The run in " + name.string() + "/, of " + child.recipe.name};
  if (!child.execution.image.empty()) {
    section.note = "In the image " + catalog::full_name(child.execution.image.front().image);
  }
  if (plan.steps.empty()) section.table.rows.push_back({"its steps depend on an earlier result"});
  for (const Step& step : plan.steps) {
    section.table.rows.push_back({step.name, shell_line({step.command.argv})});
  }
  return section;
}

}  // namespace

Strings unseen_arguments(const Task& task, const Plan& plan) {
  Strings warnings;
  const bool has_container = !task.execution.image.empty();
  const bool has_own_folder = std::ranges::any_of(task.facts.inputs, &Input::writable);  // it may start there
  std::vector<fs::path> seen;
  for (const Step& step : task.request.args.empty() ? std::vector<Step>{} : plan.steps) {
    for (const catalog::Mount& mount : launch_of(task, step).mounts) seen.push_back(mount.target);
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

void explain_run(const PlannedRun& run, const Task& top, const Environment& environment,
                 Explanation& explanation) {
  if (run.is_like_last) return;
  const Task& task = run.task;
  add_reach(task, run.plan, explanation);
  for (const Input& input : task.facts.inputs) {
    if (input.absent_dataset.empty()) continue;
    add_problem({"dataset " + input.absent_dataset + " is not on this machine",
                 "molrun prepare downloads it, and so does molrun run"},
                explanation);
  }
  // Of a sweep, the first point speaks for all.
  const fs::path first = top.asked.sweep.empty() ? top.facts.folder : point_folder(top.facts.folder, 0);
  if (!is_within(task.facts.folder, first)) return;
  const bool is_child = task.facts.folder != first;
  if (is_child) {
    explanation.child_runs.push_back(
        child_run_section(task, run.plan, task.facts.folder.lexically_relative(first)));
  }
  add_notes(notes_of(is_child ? task : top), explanation);
  add_notes(run.plan.notes, explanation);
  const auto takes_lease = [&](const Step& step) {
    return !step.call && host::needs_lease(lease_request_of(task, step));
  };
  if (!task.execution.is_remote && std::ranges::any_of(run.plan.steps, takes_lease)) {
    add_notes({"a step waits for its GPUs and cores, and which it gets is settled then; leases are in " +
               task.execution.lease_request.folder.string()},
              explanation);
  }
  const auto image_id = explain_image(task.execution, environment, explanation);
  if (!is_child) explanation.image_id = image_id;
  for (const auto& [name, execution] : task.step_images) explain_image(execution, environment, explanation);
  add_notes(task.execution.runtime->notes(), explanation);
}

report::Section targets_section(const Request& request) {
  constexpr std::size_t most_shown = 10;
  std::vector<const Target*> targets = all_targets(request);
  report::Section section{.title = "What will be folded"};
  if (targets.size() > most_shown) {
    section.note =
        fmt::format("The first {} of {} targets. molrun plan --json lists all.", most_shown, targets.size());
    targets.resize(most_shown);
  }
  section.table = describe_targets(targets);
  return section;
}

report::Document plan_report(const Task& task, const Plan& plan, const Explanation& explanation) {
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
  if (const host::LeaseRequest& wanted = task.execution.lease_request; !wanted.candidates.empty()) {
    setting.rows.push_back(
        {"GPUs", fmt::format("{} of {}", wanted.gpus, describe(wanted.candidates.front()))});
  }
  Table params;
  for (const auto& [name, text] : task.request.params) params.rows.push_back({name, text});
  Strings problems;
  for (const Problem& problem : explanation.problems) problems.push_back(format_problem(problem));

  report::Document document{.title = "Plan for " + task.recipe.name, .subtitle = task.recipe.summary};
  document.sections.push_back({.title = "Where", .table = setting});
  if (!params.rows.empty()) document.sections.push_back({.title = "Parameters", .table = params});
  if (!all_targets(task.asked).empty()) document.sections.push_back(targets_section(task.asked));
  if (plan.system) document.sections.push_back(system_section(*plan.system));
  for (const Step& step : plan.steps) document.sections.push_back(step_section(step, plan.steps.front()));
  document.sections.insert(document.sections.end(), explanation.child_runs.begin(),
                           explanation.child_runs.end());
  if (!plan.steps.empty() && !plan.steps.front().call) {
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

}  // namespace molrun::plan
