#include "execution/outputs.hpp"

#include <algorithm>

#include "execution/step_records.hpp"
#include "support/hash.hpp"

namespace molrun::execution {
namespace {

Strings metric_files(const plan::Step& step) {
  Strings files;
  for (const plan::MetricRule& rule : step.metrics) {
    if (!rule.file.empty()) files.push_back(rule.file);
  }
  for (const plan::TableRule& rule : step.tables) files.push_back(rule.file);
  return files;
}

}  // namespace

Outputs note_outputs(Outputs& outputs, const fs::path& folder, const std::vector<fs::path>& paths) {
  Outputs changed;
  for (const fs::path& path : paths) {
    OutputRecord& output = outputs[path];
    const std::string modified = last_change(folder / path);
    if (modified == output.modified) continue;
    output.digest = content_digest(folder / path);
    output.modified = modified;
    changed[path] = output;
  }
  return changed;
}

void note_all_outputs(Outputs& outputs, const fs::path& folder) {
  const Strings paths = keys_of(outputs);
  note_outputs(outputs, folder, {paths.begin(), paths.end()});
}

bool outputs_have_changed(const Record& record) {
  bool has_changed = false;
  for_each_record(record, [&](const Record& each, const fs::path& /*folder*/) {
    for (const auto& [path, output] : each.outputs) {
      const fs::path file = each.folder / path;
      has_changed =
          has_changed || (last_change(file) != output.modified && content_digest(file) != output.digest);
    }
    for (const StepRecord& step : each.steps) {
      if (has_changed || step.attempt == 0 || step.folder.empty()) continue;
      const RunFolder child(each.folder / step.folder);
      // It may have been resumed by itself.
      has_changed = !child.holds_run() ||
                    (step.status == Status::succeeded && revision_of(child.read()) != step.revision);
    }
  });
  return has_changed;
}

void count_edits(Outputs& outputs, const RunFolder& run) {
  // If molrun died, steps went on writing after it last looked.
  std::string unwatched_until;
  for (const Attempt& attempt : run.last_attempts()) {
    if (!attempt.result()) unwatched_until = std::max(unwatched_until, attempt.exit().value().ended);
  }
  for (auto& [path, output] : outputs) {
    const std::string digest = content_digest(run.path() / path);
    output.modified = last_change(run.path() / path);
    if (digest != output.digest && output.modified > unwatched_until) ++output.edits;
    output.digest = digest;
  }
}

OldFiles::OldFiles(const RunFolder& run) : run_(run), session_start_(run.session_start()) {
  std::map<fs::path, std::string> claimed_at;
  for (const Attempt& attempt : run.last_attempts()) {
    const AttemptStart start = attempt.start();
    for (const fs::path& file : start.writes) {
      if (start.started < claimed_at[file]) continue;
      claimed_at[file] = start.started;
      writers_[file] = attempt.step();
    }
  }
  for (const auto& [file, step] : writers_) files_[step].push_back(file);
}

std::set<fs::path> OldFiles::keep(const std::string& step) {
  std::set<fs::path> kept;
  for (const fs::path& file : files_[step]) {
    if (writers_.erase(file) > 0) kept.insert(file);
  }
  return kept;
}

bool OldFiles::is_anothers(const fs::path& file, const std::string& step) const {
  return writers_.contains(file) && writers_.at(file) != step;
}

void OldFiles::set_aside(const plan::Step& step, bool ran_before) {
  std::set<fs::path> files = keep(step.name);
  // or it might be resumed from
  if (ran_before && !step.checkpoint.backup.empty()) {
    files.insert(step.checkpoint.backup);
  }
  for (const fs::path& file : step.outputs) {
    if (writers_.erase(file) > 0 || ran_before) files.insert(file);
  }
  for (const std::string& file : metric_files(step)) {
    if (writers_.erase(file) > 0) files.insert(file);
  }
  for (const fs::path& file : files) {
    // An earlier step may just have made it anew, for this one to edit.
    if (last_change(run_.path() / file) <= session_start_) run_.set_aside(file);
  }
}

std::set<fs::path> files_claimed_by(const plan::Step& step, const fs::path& folder) {
  std::set<fs::path> files(step.outputs.begin(), step.outputs.end());
  for (const std::string& file : metric_files(step)) {
    if (!is_present(folder / file)) files.insert(file);
  }
  return files;
}

}  // namespace molrun::execution
