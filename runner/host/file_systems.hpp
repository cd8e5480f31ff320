// What is mounted where.
#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::host {

// The type and the mount options of a mounted file system.
struct FileSystem {
  std::string type;  // empty if unknown
  Strings options;
};

// The file system that holds the path, or would hold it. `root` is where proc/ is.
FileSystem file_system_of(const fs::path& path, const fs::path& root);

bool is_on_network(const FileSystem& system);

// Fails unless so much can be written there. `purpose` is such as "image gromacs".
void require_space(const fs::path& folder, std::int64_t bytes, const std::string& purpose,
                   const std::string& fix);

// The path itself, or else the nearest folder above it that exists.
fs::path nearest_present(fs::path path);

}  // namespace molrun::host
