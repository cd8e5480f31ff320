#include "execution/outputs.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "support/hash.hpp"
#include "support/time.hpp"

namespace molrun {
namespace {

// Of the file, or of anything in the folder.
std::string last_change(const fs::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return "";
  std::string newest = timestamp(status.st_mtim);
  std::error_code no_folder;
  for (const fs::path& inner : fs::directory_iterator(path, no_folder)) {
    if (!fs::is_symlink(inner)) newest = std::max(newest, last_change(inner));
  }
  return newest;
}

std::set<fs::path> result_files(const Step& step) {
  std::set<fs::path> files(step.outputs.begin(), step.outputs.end());
  for (const MetricRule& rule : step.metrics) {
    if (!rule.file.empty()) files.insert(rule.file);
  }
  return files;
}

}  // namespace

void note_outputs(Outputs& outputs, const fs::path& folder, const std::vector<fs::path>& finished) {
  for (const fs::path& path : finished) outputs[path].modified.clear();
  for (auto& [path, output] : outputs) {
    const std::string modified = last_change(folder / path);
    if (modified == output.modified) continue;
    output.digest = content_digest(folder / path);
    output.modified = modified;
  }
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

OldFiles::OldFiles(const RunFolder& run) : run_(run) {
  std::map<fs::path, std::string> claimed_at;
  for (const Attempt& attempt : run.last_attempts()) {
    const AttemptStart start = attempt.start();
    for (const fs::path& file : start.writes) {
      if (start.started < claimed_at[file]) continue;
      claimed_at[file] = start.started;
      writers_[file] = attempt.step();
    }
  }
}

std::set<fs::path> OldFiles::keep(const std::string& step) {
  std::set<fs::path> kept;
  for (const auto& [file, writer] : writers_) {
    if (writer == step) kept.insert(file);
  }
  for (const fs::path& file : kept) writers_.erase(file);
  return kept;
}

void OldFiles::set_aside(const Step& step) {
  std::set<fs::path> files = keep(step.name);
  for (const fs::path& file : result_files(step)) {
    if (writers_.erase(file) > 0) files.insert(file);
  }
  for (const fs::path& file : files) run_.set_aside(file);
}

std::set<fs::path> files_to_come(const Step& step, const fs::path& folder) {
  std::set<fs::path> files = result_files(step);
  std::erase_if(files, [&](const fs::path& file) { return is_present(folder / file); });
  return files;
}

}  // namespace molrun
