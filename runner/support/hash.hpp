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

// Tells whether something has changed, in bounded time. A file counts by its content, or above 64 MiB
// by its size and both ends. A folder counts by the names, sizes and times of the files below it,
// leaving out the folders that `skip` picks.
std::string quick_digest(const fs::path& path, const std::function<bool(const fs::path&)>& skip = {});

std::string random_hex(std::size_t digits);

}  // namespace molrun
