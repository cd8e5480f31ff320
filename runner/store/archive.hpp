// Unpacking what was downloaded.
#pragma once

#include "support/files.hpp"

namespace molrun {

// By its name: zip, or tar with any compression.
bool is_archive(const fs::path& file);

// Takes folders and plain files. It fails on anything else, and on a name that leads out of the folder.
void unpack_archive(const fs::path& file, const fs::path& folder);

}  // namespace molrun
