#include "execution/staging.hpp"

#include "support/console.hpp"
#include "support/hash.hpp"

namespace molrun {
namespace {

std::string refresh_copy(const Input& input, const RunFolder& run) {
  if (is_present(input.path)) {
    std::string hash = sha256_of_file(input.path);
    if (!is_present(input.source) || sha256_of_file(input.source) == hash) return hash;
    say(input.source.string() + " has changed");
    run.set_aside(input.path.lexically_relative(run.path()));
  }
  copy_read_only(input.source, input.path);
  return sha256_of_file(input.path);
}

// Runs often lie inside the folder that they read, and are no part of it.
bool is_run_folder(const fs::path& folder) { return RunFolder(folder).last_session() > 0; }

}  // namespace

std::vector<InputRecord> stage_inputs(const std::vector<Input>& inputs, const RunFolder& run) {
  std::vector<InputRecord> records;
  for (const Input& input : inputs) {
    InputRecord record{.name = input.name, .source = input.source, .path = input.path, .bytes = input.bytes};
    if (is_within(input.path, inputs_folder(run.path()))) {
      record.path = input.path.lexically_relative(run.path());
      record.sha256 = refresh_copy(input, run);
    } else if (fs::is_directory(input.path)) {
      record.sha256 = quick_digest(input.path, is_run_folder);
    } else {
      say("hashing " + input.path.string());
      record.sha256 = sha256_of_file(input.path);
    }
    records.push_back(record);
  }
  return records;
}

}  // namespace molrun
