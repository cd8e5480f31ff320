#include "plan/script.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

namespace molrun::plan {
namespace {

std::string line(const Strings& argv) { return shell_line({argv}) + "\n"; }

std::string set_up(const Task& task) {
  const fs::path& folder = task.facts.folder;
  // Without -p, the second mkdir refuses a folder that already holds a run.
  std::string text = line({"mkdir", "-p", folder}) + line({"cd", folder}) + line({"mkdir", "logs"});
  fs::path made;
  for (const Input& input : task.facts.inputs) {
    if (input.path == input.source) continue;
    const fs::path copy = input.path.lexically_relative(folder);
    if (std::exchange(made, copy.parent_path()) != copy.parent_path()) text += line({"mkdir", "-p", made});
    text += line({"cp", input.source, copy});
  }
  return text;
}

std::string step_text(const Task& task, const Step& step) {
  std::string text = "\n" + shell_comment(step.name + (step.summary.empty() ? "" : ": " + step.summary));
  const std::string command = fmt::format("{} >{} 2>&1", shell_line(full_command(task, step)),
                                          shell_quote(log_of(step.name).string()));
  if (step.has_placeholders) {
    return text + shell_comment(command) +
           shell_line({{"echo", step.name + " needs " + step.waits_for + ": fill it in above"}}) +
           " >&2\nexit 1\n";
  }
  if (is_deferred(step)) {
    text += shell_comment("A guess: molrun would settle this command with " + step.waits_for + ".");
  }
  for (const auto& [file, content] : step.files) {
    text += shell_line({{"printf", "%s", content}}) + " >" + shell_quote(file.string()) + "\n";
  }
  for (const catalog::Mount& mount : step.mounts) {
    if (!mount.read_only) text += line({"mkdir", "-p", "--", mount.source});
  }
  for (const fs::path& output : step.outputs) {
    if (output.has_parent_path()) text += line({"mkdir", "-p", "--", output.parent_path()});
  }
  return text + command + "\n";
}

}  // namespace

std::string shell_comment(const std::string& text) {
  return "# " + replace_all(printable(text), "\n", "\n# ") + "\n";
}

std::string render_script(const Task& task, const Plan& plan) {
  std::string text =
      "#!/bin/sh\n" + shell_comment("The steps of " + task.recipe.name + ", one after another.");
  std::set<std::string> images;
  for (const Step& step : plan.steps) {
    const store::ImageChain& chain = execution_of(task, step).image;
    if (chain.empty() || !images.insert(chain.front().reference).second) continue;
    text += shell_comment("The image must be present. This gets it: " +
                          shell_line({{"molrun", "exec", catalog::full_name(chain.front().image), "--runtime",
                                       task.request.runtime, "--", "true"}}));
  }
  if (std::ranges::any_of(
          plan.steps, [&](const Step& step) { return host::needs_lease(lease_request_of(task, step)); })) {
    text += shell_comment("Unlike molrun, this takes no lease: others may be using the same GPUs and cores.");
  }
  text += "set -eu\n\n" + set_up(task);
  const runtimes::Runtime& runtime = *task.execution.runtime;
  for (const runtimes::Launch& launch : image_launches(task)) {
    for (const Command& command : runtime.unpack(launch)) text += shell_line(command) + "\n";
  }
  for (const Step& step : plan.steps) text += step_text(task, step);
  for (const runtimes::Launch& launch : image_launches(task)) {
    for (const Command& command : runtime.clear(launch)) text += shell_line(command) + "\n";
  }
  return text;
}

}  // namespace molrun::plan
