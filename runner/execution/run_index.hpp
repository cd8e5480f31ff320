// Finding a user's runs by id. The index holds the runs themselves, or links to those made with --out.
#pragma once

#include <string>
#include <vector>

#include "execution/run_folder.hpp"

namespace molrun::execution {

std::string new_run_id(const std::string& recipe);

// The folder that lists all of a user's runs. It resolves a run's id, or "last", to the run's folder.
class RunIndex {
 public:
  explicit RunIndex(const Environment& environment);

  [[nodiscard]] fs::path default_folder(const std::string& id) const { return folder_ / id; }

  // Also makes it the last run.
  void add(const std::string& id, const RunFolder& run) const;

  // `name` is a folder, an id, or "last".
  [[nodiscard]] RunFolder find(const std::string& name) const;
  [[nodiscard]] std::optional<RunFolder> try_find(const std::string& name) const;

  // Where a run of that name would have been before its folder was deleted.
  [[nodiscard]] std::vector<fs::path> former_folders(const std::string& name) const;

  [[nodiscard]] std::vector<RunFolder> all() const;

 private:
  fs::path folder_;
};

}  // namespace molrun::execution
