#include "execution/staging.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "execution/step_records.hpp"
#include "support/console.hpp"
#include "support/hash.hpp"
#include "support/signals.hpp"

namespace molrun::execution {
namespace {

constexpr std::uint64_t slow_to_hash = 100'000'000;  // bytes

std::string refresh_copy(const plan::Input& input, const RunFolder& run) {
  if (is_present(input.path)) {
    std::string hash = sha256_of_file(input.path);
    if (!is_present(input.source) || sha256_of_file(input.source) == hash) return hash;
    say(input.source.string() + " has changed");
    run.set_aside(input.path.lexically_relative(run.path()));
  }
  copy_read_only(input.source, input.path);
  return sha256_of_file(input.path);
}

// A container sees only what is mounted, so such a link would dangle there.
bool leaves_mounts(const fs::path& link, const fs::path& folder, const plan::Task& task) {
  std::error_code dangling;
  const fs::path target = fs::canonical(link, dangling);
  if (dangling || task.execution.image.empty() || is_within(target, fs::canonical(folder))) return false;
  return std::ranges::none_of(task.request.binds,
                              [&](const catalog::Mount& bind) { return is_within(target, bind.target); });
}

// By names, sizes and times, since a dataset may hold terabytes.
std::string digest_of_listing(const fs::path& folder, const plan::Task& task) {
  Strings listing;
  bool warned = false;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied), end;
       entry != end; ++entry) {
    throw_if_stopped();
    if (!warned && entry->is_symlink() && leaves_mounts(entry->path(), folder, task)) {
      warn(format_problem(
          {entry->path().string() + " is a link to a place that the container does not see",
           "if steps need it, add --bind " + shell_quote(fs::canonical(entry->path()).string() + ":ro")}));
      warned = true;
    }
    const std::string name = entry->path().lexically_relative(folder);
    if (entry->is_symlink()) listing.push_back(name + " -> " + fs::read_symlink(entry->path()).string());
    std::error_code ignored;  // a dangling link counts by its name
    if (!entry->is_directory(ignored)) {
      listing.push_back(fmt::format("{} {} {}", name, entry->file_size(ignored),
                                    entry->last_write_time(ignored).time_since_epoch().count()));
    } else if (RunFolder(entry->path()).last_session() > 0) {
      entry.disable_recursion_pending();  // runs often lie inside the folder that they read
    }
  }
  std::ranges::sort(listing);
  return digest_of(listing);
}

}  // namespace

std::string digest_of_input(const plan::Input& input, const fs::path& path, const plan::Task& task) {
  if (!fs::is_directory(path)) return sha256_of_file(path);
  return input.writable ? "" : digest_of_listing(path, task);
}

Strings changed_inputs_of_children(const Record& record, const plan::Task& task, InputDigests& known) {
  Strings changed;
  std::set<fs::path> parents;  // where they were when the children ran
  for_each_record(record, [&](const Record& each, const fs::path& folder) {
    if (!each.request.parent.empty()) parents.insert(each.request.parent);
    for (const InputRecord& input : folder.empty() ? std::vector<InputRecord>{} : each.inputs) {
      const auto holds_it = [&](const fs::path& parent) { return is_within(input.source, parent); };
      if (input.sha256.empty() || !is_present(input.source) || std::ranges::any_of(parents, holds_it)) {
        continue;
      }
      if (!known.contains(input.source)) known[input.source] = digest_of_input({}, input.source, task);
      if (known.at(input.source) != input.sha256) changed.push_back(input.source);
    }
  });
  return changed;
}

std::vector<InputRecord> stage_inputs(const plan::Task& task, const RunFolder& run) {
  std::vector<InputRecord> records;
  for (const plan::Input& input : task.facts.inputs) {
    InputRecord record{.name = input.name, .source = input.source, .path = input.path, .bytes = input.bytes};
    if (is_within(input.path, plan::inputs_folder(run.path()))) {
      record.path = input.path.lexically_relative(run.path());
      record.sha256 = refresh_copy(input, run);
    } else {
      if (!input.with_folder && input.bytes > slow_to_hash) say("hashing " + input.path.string());
      record.sha256 = digest_of_input(input, input.path, task);
    }
    records.push_back(record);
  }
  return records;
}

}  // namespace molrun::execution
