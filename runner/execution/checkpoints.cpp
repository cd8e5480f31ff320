#include "execution/checkpoints.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "execution/step_records.hpp"
#include "support/console.hpp"
#include "support/hash.hpp"

namespace molrun::execution {
namespace {

bool has_succeeded(const Attempt& attempt) {
  return attempt.result().value_or(AttemptResult{}).status == Status::succeeded;
}

// Visits the last attempt at each step that keeps a checkpoint, with the checkpoint's path.
void for_each_checkpoint(const RunFolder& run,
                         const std::function<void(const Attempt&, const fs::path&)>& visit) {
  for_each_record(run.read(), [&](const Record& record, const fs::path& /*folder*/) {
    for (const Attempt& attempt : RunFolder(record.folder).last_attempts()) {
      if (const fs::path file = attempt.start().checkpoint; !file.empty()) {
        visit(attempt, record.folder / file);
      }
    }
  });
}

// Empty if the step has none.
fs::path unfinished_checkpoint_of(const plan::Step& step, const RunFolder& run) {
  if (const RunFolder child(run.path() / step.name); step.call) {
    const Strings files = child.holds_run() ? keys_of(unfinished_checkpoints(child)) : Strings{};
    return files.empty() ? "" : files.front();
  }
  const fs::path file = run.path() / step.checkpoint.file;
  const auto attempt = run.last_attempt(step.name);
  return !step.checkpoint.file.empty() && is_present(file) && attempt &&
                 (!has_succeeded(*attempt) || is_to_go_further(step, *attempt))
             ? file
             : "";
}

}  // namespace

bool is_to_go_further(const plan::Step& step, const Attempt& attempt) {
  const auto& is_far_enough = step.checkpoint.is_far_enough;
  return is_far_enough && !is_far_enough(attempt.result().value_or(AttemptResult{}).metrics);
}

std::optional<std::string> loss_in(const RunFolder& child) {
  if (!child.holds_run()) return child.path().string() + " is gone";
  std::optional<std::string> loss;
  for_each_record(child.read(), [&](const Record& record, const fs::path& /*folder*/) {
    for (const auto& [path, output] : record.outputs) {
      if (!output.digest.empty() && !is_present(record.folder / path)) {
        loss = (record.folder / path).string() + " is gone";
      }
    }
  });
  return loss;
}

bool holds_checkpoint(const plan::Plan& plan, const RunFolder& run) {
  return std::ranges::any_of(plan.steps, [&](const plan::Step& step) {
    bool is_found = !step.checkpoint.file.empty() && is_present(run.path() / step.checkpoint.file);
    if (const RunFolder child(run.path() / step.name); step.call && child.holds_run()) {
      or_warn([&] {
        for_each_checkpoint(
            child, [&](const Attempt& /*attempt*/, const fs::path& file) { is_found |= is_present(file); });
      });
    }
    return is_found;
  });
}

std::map<fs::path, std::string> unfinished_checkpoints(const RunFolder& run) {
  std::map<fs::path, std::string> digests;
  for_each_checkpoint(run, [&](const Attempt& attempt, const fs::path& file) {
    if (!has_succeeded(attempt) && is_present(file)) digests[file] = content_digest(file);
  });
  return digests;
}

bool repair_checkpoint(const plan::Checkpoint& checkpoint, const RunFolder& run) {
  const fs::path file = run.path() / checkpoint.file;
  const fs::path backup = run.path() / checkpoint.backup;
  if (!checkpoint.is_whole || checkpoint.is_whole(file)) return true;
  if (!checkpoint.is_whole(backup)) return !is_present(file);
  warn(checkpoint.file.string() + (is_present(file) ? " is cut short" : " is gone") +
       ", so the step resumes from " + checkpoint.backup.string());
  run.set_aside(checkpoint.file);
  write_file(file, [&](const TextVisitor& write) { for_each_block(backup, write); });
  return true;
}

void refuse_to_discard_checkpoint(const plan::Step& step, const std::string& reason, const plan::Plan& plan,
                                  const RunFolder& run) {
  std::set<std::string> affected{step.name};
  for (const plan::Step& later : plan.steps) {
    if (std::ranges::none_of(later.needs, [&](const std::string& need) { return affected.contains(need); })) {
      continue;
    }
    affected.insert(later.name);
    const fs::path file = unfinished_checkpoint_of(later, run);
    if (file.empty()) continue;
    fail(Fault::usage,
         fmt::format("{}, and making it again would start step '{}' afresh, despite its checkpoint", reason,
                     later.name),
         "put the file back; or, to start afresh, remove " + file.string());
  }
}

}  // namespace molrun::execution
