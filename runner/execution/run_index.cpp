#include "execution/run_index.hpp"

#include <set>

#include "support/hash.hpp"
#include "support/places.hpp"
#include "support/time.hpp"

namespace molrun::execution {

constexpr const char* last_link = "last";

std::string new_run_id(const std::string& recipe) {
  const std::string date = replace_all(local_time(timestamp()).substr(0, 10), "-", "");
  return join({recipe, date, random_hex(6)}, "-");
}

RunIndex::RunIndex(const Environment& environment) : folder_(user_places(environment).data / "runs") {}

void RunIndex::add(const std::string& id, const RunFolder& run) const {
  const fs::path entry = default_folder(id);
  // The id follows a run that has moved, but not a copy of it.
  if (!RunFolder(entry).holds_run()) write_link(entry, run.path());
  write_link(folder_ / last_link, entry == run.path() ? fs::path(id) : run.path());
}

std::optional<RunFolder> RunIndex::try_find(const std::string& name) const {
  const fs::path path =
      fs::path(name).filename() == "run.json" ? fs::absolute(name).parent_path() : fs::path(name);
  for (const fs::path& candidate : {path, folder_ / path}) {
    if (!name.empty() && RunFolder(candidate).holds_run()) return RunFolder(fs::canonical(candidate));
  }
  return std::nullopt;
}

std::vector<fs::path> RunIndex::former_folders(const std::string& name) const {
  std::error_code absent;
  const fs::path entry = fs::weakly_canonical(folder_, absent) / name;
  const bool is_link = fs::is_symlink(entry, absent);
  return {absolute_path(name),
          absolute_path(is_link ? entry.parent_path() / fs::read_symlink(entry) : entry)};
}

RunFolder RunIndex::find(const std::string& name) const {
  if (name.empty()) fail(Fault::usage, "the run's name is empty", "give a run's folder, its id, or last");
  if (auto run = try_find(name)) return std::move(*run);
  const fs::path path = name;
  const std::string hint = "see the runs there are with: molrun list runs";
  if (std::error_code absent; !contains(name, "/") && fs::is_symlink(folder_ / name, absent)) {
    fail(Fault::usage,
         "run '" + name + "' is no longer in " + (folder_ / fs::read_symlink(folder_ / name)).string(),
         "if it was moved, give its folder");
  }
  if (name == last_link) fail(Fault::usage, "there is no run yet", "start one: molrun run gromacs-bench");
  if (is_present(path)) fail(Fault::usage, name + ": holds no run", hint);
  fail(Fault::usage, "there is no run '" + name + "', and nothing of that name here",
       hint_for_absent(path, hint));
}

std::vector<RunFolder> RunIndex::all() const {
  std::set<fs::path> folders;
  std::error_code absent;
  const fs::path real = fs::canonical(folder_, absent);
  for (const fs::directory_entry& entry : fs::directory_iterator(real, absent)) {
    if (RunFolder(entry).holds_run()) {
      folders.insert(entry.is_symlink() ? fs::canonical(entry) : entry.path());
    }
  }
  return {folders.begin(), folders.end()};
}

}  // namespace molrun::execution
