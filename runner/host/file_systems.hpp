// What is mounted where.
#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun {

struct FileSystem {
  std::string type;  // empty if unknown
  Strings options;
};

// The one that holds the path, or would. `root` is where proc/ is.
FileSystem file_system_of(const fs::path& path, const fs::path& root);

bool is_on_network(const FileSystem& system);

// Fails unless so much can be written there. `purpose` is such as "image gromacs".
void require_space(const fs::path& folder, std::int64_t bytes, const std::string& purpose,
                   const std::string& fix);

// The path itself, or else the nearest folder above it that exists.
fs::path nearest_present(fs::path path);

}  // namespace molrun
