// Picking from a long log the few lines that a person needs.
#pragma once

#include <string>

#include "support/files.hpp"

namespace molrun {
inline namespace support {

// The log's last lines. If an error message comes earlier, the lines around that message are included too.
std::string excerpt_of(std::string_view log);
std::string excerpt_of_file(const fs::path& log);

// The newest lines of a log that is still growing, oldest first.
std::vector<std::string> recent_lines(const fs::path& log);

}  // namespace support
}  // namespace molrun
