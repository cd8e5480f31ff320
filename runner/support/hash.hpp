// SHA-256 digests, as lower-case hexadecimal text.
#pragma once

#include <string>
#include <string_view>

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun {

std::string sha256(std::string_view text);
std::string sha256_of_file(const fs::path& path);

// Differs whenever the lists do: {"ab", "c"} is not {"a", "bc"}.
std::string digest_of(const Strings& parts);

// Tells whether a file, or any file in a folder, has changed. One above 64 MiB counts only by its size
// and both ends. Empty if there is nothing at the path.
std::string content_digest(const fs::path& path);

std::string random_hex(std::size_t digits);

}  // namespace molrun
