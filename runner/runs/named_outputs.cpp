#include "runs/named_outputs.hpp"

#include <fmt/format.h>

#include "catalog/names.hpp"
#include "execution/run_index.hpp"
#include "support/command.hpp"

namespace molrun::runs {

fs::path named_output_of(const execution::Record& record, const std::string& name) {
  const std::string resume = "molrun resume " + shell_quote(record.folder.string());
  if (!record.points.empty()) {
    fail(Fault::usage, "run " + record.id + " is a sweep, and each of its points has its own outputs",
         "name one, such as " + (record.folder / "points/0").string() + ":" + name);
  }
  if (record.status != execution::Status::succeeded) {
    fail(Fault::usage,
         fmt::format("run {} is {}, so it has no outputs yet", record.id, to_text(record.status)),
         execution::is_live(record.status) ? "wait until it has succeeded" : "finish it with: " + resume);
  }
  if (!record.named_outputs.contains(name)) {
    fail(Fault::usage, fmt::format("run {} has no output '{}'", record.id, name),
         record.named_outputs.empty() ? "it has named none; give the file's path"
                                      : suggest(name, keys_of(record.named_outputs)));
  }
  fs::path path = record.folder / record.named_outputs.at(name);
  if (!is_present(path)) {
    fail(Fault::usage, fmt::format("{}, the output '{}' of run {}, is gone", path.string(), name, record.id),
         "make it again with: " + resume);
  }
  return path;
}

std::string resolve_run_output(const std::string& text, const Environment& environment) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos || colon == 0 || is_present(text) ||
      !catalog::is_name(text.substr(colon + 1))) {
    return text;
  }
  return at_place(text, [&] {
    return named_output_of(execution::RunIndex(environment).find(text.substr(0, colon)).read(),
                           text.substr(colon + 1));
  });
}

void resolve_run_outputs(plan::Request& request, const catalog::Recipe& recipe,
                         const Environment& environment) {
  for (const catalog::Param& param : recipe.params) {
    if (!catalog::is_path(param)) continue;
    if (const auto given = request.params.find(param.name); given != request.params.end()) {
      given->second = resolve_run_output(given->second, environment);
    }
    for (plan::Axis& axis : request.sweep) {
      if (replace_all(axis.name, "-", "_") != replace_all(param.name, "-", "_")) continue;
      for (std::string& text : axis.values) text = resolve_run_output(text, environment);
    }
  }
}

}  // namespace molrun::runs
