// Reading a file that may be gzipped, within limits on what it unpacks to.
#pragma once

#include <algorithm>
#include <string>

#include "support/files.hpp"

namespace molrun::analysis {

// The size limits of files that are read into memory, unpacked. docs/reference/limits.md states them.
inline constexpr std::int64_t most_unpacked_bytes = 32'000'000'000;  // an alignment or a gzipped pickle
inline constexpr std::int64_t most_json_bytes = 2'000'000'000;       // a prediction's confidences
inline constexpr std::int64_t most_structure_bytes = 500'000'000;
inline constexpr std::int64_t most_ranking_bytes = 10'000'000;

// Real data rarely shrinks to less than a fiftieth of its size.
inline constexpr std::int64_t most_compression_ratio = 50;

// The most that any compressed file of this size may unpack to.
inline std::int64_t most_bytes_unpacked_from(std::int64_t packed_bytes) {
  return std::max<std::int64_t>(1'000'000'000, most_compression_ratio * packed_bytes);
}

// Visits the file's content, unpacked, block by block. Fails if the file is cut short or damaged, or passes
// `most_bytes` or the limit above.
void for_each_unpacked_block(const fs::path& path, const TextVisitor& visit,
                             std::int64_t most_bytes = most_unpacked_bytes);

// Each call gives the next part of some content, which is valid until the next call. Empty at the end.
using BlockReader = std::function<std::string_view()>;

// The same as for_each_unpacked_block, for a caller that keeps little of what it reads.
BlockReader open_unpacked(const fs::path& path, std::int64_t most_bytes);

std::string read_unpacked(const fs::path& path, std::int64_t most_bytes);

inline fs::path name_without_gz(const fs::path& path) {
  return path.extension() == ".gz" ? path.stem() : path.filename();
}

}  // namespace molrun::analysis
