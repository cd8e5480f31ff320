// Unpacking what was downloaded.
#pragma once

#include "support/files.hpp"

namespace molrun {

// By its name: zip, or tar with any compression.
bool is_archive(const fs::path& file);

// By its name.
bool is_compressed(const fs::path& file);

// Both report a damaged file as Fault::work.
void decompress(const fs::path& file, const fs::path& to);

// Takes folders and plain files. It fails on anything else, and on a name that leads out of the folder.
void unpack_archive(const fs::path& file, const fs::path& folder);

}  // namespace molrun
