#include "plan/storage_access.hpp"

#include <unistd.h>

#include "host/file_systems.hpp"
#include "support/command.hpp"

namespace molrun::plan {
namespace {

bool user_may(const fs::path& path, int mode) { return ::access(path.c_str(), mode) == 0; }

}  // namespace

std::optional<Problem> why_unreadable(const fs::path& path) {
  const fs::path nearest = host::nearest_present(path);
  if (std::error_code ignored; user_may(nearest, fs::is_directory(nearest, ignored) ? R_OK | X_OK : R_OK)) {
    return std::nullopt;
  }
  return Problem{"you may not read " + nearest.string(), "ask its owner to add you to its group"};
}

std::optional<Problem> why_no_runs_in(const fs::path& folder) {
  const fs::path nearest = host::nearest_present(folder);
  if (user_may(nearest, W_OK | X_OK)) return std::nullopt;
  return Problem{"you may not write in " + nearest.string(),
                 "point MOLRUN_HOME at other storage, or give each run an --out there"};
}

std::optional<Problem> why_no_leases_in(const fs::path& folder) {
  const auto problem = [&](const std::string& what) {
    return Problem{"the lease folder " + folder.string() + " " + what, lease_folder_fix(folder)};
  };
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(folder, ignored);
  if (!fs::exists(status)) {
    if (user_may(host::nearest_present(folder), W_OK | X_OK)) return std::nullopt;
    return problem("is missing, and you may not make it");
  }
  if (!fs::is_directory(status)) return problem("is a link or a file, and has to be removed");
  if (!user_may(folder, R_OK | W_OK | X_OK)) return problem("is closed to you");
  return std::nullopt;
}

std::string lease_folder_fix(const fs::path& folder) {
  return "an administrator runs: install -d -m 1777 -o root " + shell_quote(folder.string());
}

}  // namespace molrun::plan
