// Reading a file that may be gzipped.
#pragma once

#include <string>

#include "support/files.hpp"

namespace molrun {

// Of an alignment, a structure or a prediction's confidences.
inline constexpr std::int64_t most_unpacked_bytes = 32'000'000'000;

// Visits what it holds, unpacked, block by block. Fails if it is cut short, damaged, or holds too much.
void for_each_unpacked_block(const fs::path& path, const TextVisitor& visit,
                             std::int64_t most_bytes = most_unpacked_bytes);

std::string read_unpacked(const fs::path& path, std::int64_t most_bytes = most_unpacked_bytes);

inline fs::path name_without_gz(const fs::path& path) {
  return path.extension() == ".gz" ? path.stem() : path.filename();
}

}  // namespace molrun
