// The installations of ROCm: in /opt, and as modules.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun::host {

// One version of ROCm that is installed on the host.
struct RocmInstall {
  std::string version;
  fs::path folder;
  bool is_default = false;  // it is what /opt/rocm leads to
};

// The oldest first.
std::vector<RocmInstall> find_rocm(const fs::path& root);

// The modules rocm/VERSION on MODULEPATH, the oldest first. They have no folder.
std::vector<RocmInstall> find_rocm_modules(const Environment& environment);

// The newest whose version agrees with this one; for an empty version, the default.
std::optional<RocmInstall> pick_rocm(const std::vector<RocmInstall>& installs, const std::string& version);

}  // namespace molrun::host
