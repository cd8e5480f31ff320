#include "execution/freshness.hpp"

#include "support/hash.hpp"

namespace molrun {

std::string fingerprint(const Step& step, const Task& task, const Record& record) {
  const fs::path& folder = task.facts.folder;
  Strings parts = step.command.argv;
  for (const Environment* env : {&step.command.env, &task.request.env}) {
    for (const auto& [name, value] : *env) append(parts, {name, value});
  }

  // A file that comes with the recipe can be reached through the folder that it is in.
  const std::string command = join(parts, "\n");
  for (const InputRecord& input : record.inputs) {
    const bool is_companion = input.name == recipe_input;
    const fs::path handle = is_companion ? inputs_folder(folder) / recipe_input : folder / input.path;
    const bool is_recipe = &input == record.inputs.data();
    if (!is_recipe && contains(command, handle.string())) parts.push_back(input.sha256);
  }

  for (std::string& part : parts) part = replace_all(part, folder.string(), "{{run.dir}}");
  append(parts, {record.runtime, record.image.id.value_or(""), step.network ? "network" : ""});
  for (const fs::path& output : step.outputs) parts.push_back(output);
  for (const MetricRule& rule : step.metrics) {
    append(parts, {rule.name, rule.pattern.expression(), rule.file, rule.is_text ? "text" : ""});
  }
  for (const std::string& need : step.needs)
    append(parts, {need, std::to_string(find_named(record.steps, need)->attempt)});
  return digest_of(parts);
}

std::string upstream_digest(const Step& step, const Plan& plan, const fs::path& folder) {
  Strings digests;
  for (const std::string& need : step.needs) {
    for (const fs::path& output : find_named(plan.steps, need)->outputs)
      digests.push_back(quick_digest(folder / output));
  }
  return digest_of(digests);
}

}  // namespace molrun
