// Whether this user may use the folders that a run needs. `plan`, `run` and `doctor` share these checks.
#pragma once

#include <optional>

#include "support/error.hpp"
#include "support/files.hpp"

namespace molrun::plan {

// Each returns nothing if the user may. For a path that does not exist, the nearest folder above it counts.
std::optional<Problem> why_unreadable(const fs::path& path);
std::optional<Problem> why_no_runs_in(const fs::path& folder);
std::optional<Problem> why_no_leases_in(const fs::path& folder);

// The command with which an administrator makes a lease folder that suits all users.
std::string lease_folder_fix(const fs::path& folder);

}  // namespace molrun::plan
