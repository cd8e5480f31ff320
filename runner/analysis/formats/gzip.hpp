// Reading a file that may be gzipped.
#pragma once

#include <string>

#include "support/files.hpp"

namespace molrun {

// Visits what it holds, unpacked, block by block. Fails if it is cut short or damaged.
void for_each_unpacked_block(const fs::path& path, const TextVisitor& visit);

std::string read_unpacked(const fs::path& path);

}  // namespace molrun
