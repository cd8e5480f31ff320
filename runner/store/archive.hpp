// Unpacking what was downloaded.
#pragma once

#include "support/files.hpp"

namespace molrun::store {

// Whether the file's name is that of a zip file, or of a tar file with any compression.
bool is_archive(const fs::path& file);

// Whether the file's name ends in .gz, .xz or .zst.
bool is_compressed(const fs::path& file);

// Both functions report a damaged file as Fault::work, and refuse to write more than `most_bytes`.
void decompress(const fs::path& file, const fs::path& to, std::int64_t most_bytes);

// Extracts folders and plain files. Fails on any other entry, and on a name that leads out of the folder.
void unpack_archive(const fs::path& file, const fs::path& folder, std::int64_t most_bytes);

}  // namespace molrun::store
