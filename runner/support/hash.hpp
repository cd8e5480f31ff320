// SHA-256 digests, as lower-case hexadecimal text.
#pragma once

#include <string>
#include <string_view>

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun {
inline namespace support {

std::string sha256(std::string_view text);
std::string sha256_of_file(const fs::path& path);

// The digest of a list. It depends on where the parts are split: {"ab", "c"} is not {"a", "bc"}.
std::string digest_of(const Strings& parts);

// A digest that changes when the file, or any file in the folder, changes. For a file above 64 MiB, it covers
// only the size and both ends. Empty if there is nothing at the path.
std::string content_digest(const fs::path& path);

std::string random_hex(std::size_t digits);

}  // namespace support
}  // namespace molrun
