// Versions such as 6.3.1. They compare as numbers: 7.14 comes after 7.2.
#pragma once

#include <algorithm>
#include <vector>

#include "support/text.hpp"

namespace molrun {
inline namespace support {

// The numbers of a version, the most significant first.
using Version = std::vector<std::int64_t>;

// Empty unless the text is numbers with dots between them.
inline Version parse_version(std::string_view text) {
  Version version;
  for (const std::string& part : split(text, '.')) {
    version.push_back(parse_integer(part).value_or(-1));
    if (version.back() < 0) return {};
  }
  return version;
}

// Whether one version is a prefix of the other, as 6.3 is of 6.3.1.
inline bool agree(const Version& a, const Version& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  return !a.empty() && !b.empty() && (in_a == a.end() || in_b == b.end());
}

}  // namespace support
}  // namespace molrun
