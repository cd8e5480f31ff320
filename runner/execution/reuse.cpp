#include "execution/reuse.hpp"

#include <array>

#include "runtimes/host_setup.hpp"
#include "support/hash.hpp"

namespace molrun::execution {
namespace {

// Only where it stands as a whole path: /runs/a is no part of /runs/a-data.
std::string without_folder(std::string text, const std::string& folder) {
  for (std::size_t at = text.find(folder); at != std::string::npos; at = text.find(folder, at + 1)) {
    const std::string next = text.substr(at + folder.size(), 1);
    if (contains("/:;, \t\n\"'", next)) text.replace(at, folder.size(), "{{run.dir}}");
  }
  return text;
}

std::string digest_of_definition(const plan::Step& step, const plan::Task& task) {
  if (!step.definition.empty()) return digest_of(step.definition);
  Strings parts = step.command.argv;
  for (const Environment* env : {&step.command.env, &task.request.env}) {
    for (const auto& [name, value] : *env) append(parts, {name, value});
  }
  for (const auto& [file, content] : step.files) append(parts, {file, content});
  for (std::string& part : parts) part = without_folder(part, task.facts.folder);
  append(parts, {step.cpus_asked, step.network ? "network" : "", std::to_string(step.gpus),
                 std::to_string(step.nodes), std::to_string(step.ranks)});
  for (const plan::TableRule& rule : step.tables) append(parts, {rule.title, rule.file});
  for (const fs::path& output : step.outputs) parts.push_back(output);
  for (const plan::MetricRule& rule : step.metrics) {
    append(parts, {rule.name, rule.pattern.expression(), rule.file, rule.is_text ? "text" : ""});
  }
  return digest_of(parts);
}

std::string phrase_for(const Dependency& dependency) {
  // In the order of Dependency::Kind.
  const std::array phrases{"file ",           "input ",        "its definition",
                           "its environment", "the image",     "the processor",
                           "the result of ",  "the variable ", "what its parent run gives it"};
  return phrases.at(static_cast<std::size_t>(dependency.kind)) + dependency.name;
}

std::optional<Dependency> first_difference(const Dependencies& a, const Dependencies& b) {
  for (const auto& [what, state] : a) {
    if (!b.contains(what) || b.at(what) != state) return what;
  }
  return std::nullopt;
}

}  // namespace

Dependencies dependencies_of(const plan::Step& step, const FinishedSteps& finished, const plan::Task& task,
                             const Record& record) {
  using On = Dependency::Kind;
  const ImageRecord& own_image =
      record.step_images.contains(step.image) ? record.step_images.at(step.image) : record.image;
  Dependencies all{{{On::definition}, digest_of_definition(step, task)},
                   {{On::image}, own_image.id.value_or("")}};
  if (const std::string setup = runtimes::describe(plan::execution_of(task, step).setup); !setup.empty()) {
    all[{On::environment}] = setup;
  }
  // A change of these reaches the other steps through the ones that they need.
  for (const auto& [name, value] : step.needs.empty() ? step.recipe_env : Environment{}) {
    all[{On::variable, name}] = sha256(without_folder(value, task.facts.folder));
  }
  if (step.needs.empty() && !task.request.upstream.empty()) all[{On::parent}] = task.request.upstream;
  if (step.is_timing) all[{On::processor}] = task.facts.machine.cpu_model;
  for (const InputRecord& read : record.inputs) {
    if (is_one_of(read.name, step.inputs)) all[{On::input, read.name}] += read.sha256;
  }
  for (const std::string& need : step.needs) {
    all[{On::step, need}] = finished.at(need).revision;
    for (const fs::path& output : finished.at(need).outputs) {
      const auto known = record.outputs.find(output);
      all[{On::file, output}] = std::to_string(known == record.outputs.end() ? 0 : known->second.edits);
    }
  }
  return all;
}

std::string upstream_of(const plan::Step& step, const FinishedSteps& finished, const plan::Task& task,
                        const Record& record) {
  Strings parts{task.request.upstream};
  for (const auto& [what, state] : dependencies_of(step, finished, task, record)) {
    if (what.kind == Dependency::Kind::step || what.kind == Dependency::Kind::file) {
      append(parts, {what.name, state});
    }
  }
  for (const auto& [name, value] : step.recipe_env) {
    append(parts, {name, without_folder(value, task.facts.folder)});
  }
  // The child follows these files itself, and redoes only the steps that read them.
  const plan::RecipeCall& call = step.call.value();
  Strings passed = call.inputs;
  for (const catalog::Param& param : task.recipe.children.at(call.recipe).params) {
    if (catalog::is_path(param)) passed.push_back(variable(call.params, param.name));
  }
  for (const InputRecord& input : record.inputs) {
    if (is_one_of(input.name, step.inputs) && !is_one_of((task.facts.folder / input.path).string(), passed)) {
      parts.push_back(input.sha256);
    }
  }
  return digest_of(parts);
}

Decision decide(const EarlierAttempt& earlier, const Dependencies& now) {
  if (earlier.dependencies.empty()) return {Action::redo, "the record of its last attempt is damaged"};
  for (const auto& change :
       {first_difference(now, earlier.dependencies), first_difference(earlier.dependencies, now)}) {
    if (change) return {Action::redo, phrase_for(*change) + " has changed"};
  }
  if (!earlier.succeeded) return {Action::resume};
  if (earlier.lost_output) return {Action::redo, earlier.lost_output->string() + " is gone"};
  return {Action::skip};
}

}  // namespace molrun::execution
