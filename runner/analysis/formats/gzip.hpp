// Reading a file that may be gzipped.
#pragma once

#include <string>

#include "support/files.hpp"

namespace molrun {

// Visits what it holds, unpacked, block by block. Fails if it is cut short or damaged.
void for_each_unpacked_block(const fs::path& path, const TextVisitor& visit);

std::string read_unpacked(const fs::path& path);

inline fs::path name_without_gz(const fs::path& path) {
  return path.extension() == ".gz" ? path.stem() : path.filename();
}

}  // namespace molrun
