#include "execution/reuse.hpp"

#include "runtimes/host_setup.hpp"
#include "support/hash.hpp"

namespace molrun {
namespace {

// Only where it stands as a whole path: /runs/a is no part of /runs/a-data.
std::string without_folder(std::string text, const std::string& folder) {
  for (std::size_t at = text.find(folder); at != std::string::npos; at = text.find(folder, at + 1)) {
    const std::string next = text.substr(at + folder.size(), 1);
    if (contains("/:;, \t\n\"'", next)) text.replace(at, folder.size(), "{{run.dir}}");
  }
  return text;
}

std::string digest_of_definition(const Step& step, const Task& task) {
  if (!step.definition.empty()) return digest_of(step.definition);
  Strings parts = step.command.argv;
  for (const Environment* env : {&step.command.env, &task.request.env}) {
    for (const auto& [name, value] : *env) append(parts, {name, value});
  }
  for (const auto& [file, content] : step.files) append(parts, {file, content});
  for (std::string& part : parts) part = without_folder(part, task.facts.folder);
  append(parts, {step.cpus_asked, step.network ? "network" : "", std::to_string(step.gpus),
                 std::to_string(step.nodes), std::to_string(step.ranks)});
  for (const TableRule& rule : step.tables) append(parts, {rule.title, rule.file});
  for (const fs::path& output : step.outputs) parts.push_back(output);
  for (const MetricRule& rule : step.metrics) {
    append(parts, {rule.name, rule.pattern.expression(), rule.file, rule.is_text ? "text" : ""});
  }
  return digest_of(parts);
}

std::optional<std::string> first_difference(const Basis& a, const Basis& b) {
  for (const auto& [what, value] : a) {
    if (!b.contains(what) || b.at(what) != value) return what;
  }
  return std::nullopt;
}

}  // namespace

Basis basis_of(const Step& step, const Plan& plan, const Task& task, const Record& record) {
  Basis basis{{"its definition", digest_of_definition(step, task)},
              {"the image", record.image.id.value_or("")}};
  if (const std::string setup = describe(task.execution.setup); !setup.empty()) {
    basis["its environment"] = setup;
  }
  // A change of these reaches the other steps through the ones that they need.
  for (const auto& [name, value] : step.needs.empty() ? step.recipe_env : Environment{}) {
    basis["the variable " + name] = sha256(without_folder(value, task.facts.folder));
  }
  if (step.is_timing) basis["the processor"] = task.facts.machine.cpu_model;
  for (const InputRecord& input : record.inputs) {
    if (is_one_of(input.name, step.inputs)) basis["input " + input.name] += input.sha256;
  }
  for (const std::string& need : step.needs) {
    basis["the result of " + need] = std::to_string(find_named(record.steps, need)->attempt);
    for (const fs::path& output : find_named(plan.steps, need)->outputs) {
      const auto known = record.outputs.find(output);
      basis["file " + output.string()] =
          std::to_string(known == record.outputs.end() ? 0 : known->second.edits);
    }
  }
  return basis;
}

Decision decide(const Precedent& precedent, const Basis& now) {
  for (const auto& change :
       {first_difference(now, precedent.basis), first_difference(precedent.basis, now)}) {
    if (change) return {Action::redo, *change + " has changed"};
  }
  if (!precedent.succeeded) return {Action::carry_on};
  if (precedent.lost_output) return {Action::redo, precedent.lost_output->string() + " is gone"};
  return {Action::skip};
}

}  // namespace molrun
