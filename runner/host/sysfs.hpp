// Reading the kernel's small files, any of which may be absent, unreadable or gone a moment later.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun::host {

// Where sys/ is: "/", or a captured machine's folder in MOLRUN_SYSROOT.
fs::path system_root(const Environment& environment);

// Without the white space around it; empty if it cannot be read.
std::string read_attribute(const fs::path& file);
std::optional<std::int64_t> read_number(const fs::path& file);

// A parsed file whose lines each have a key, a separator and a value. If a key is repeated, its first value
// counts.
class Fields {
 public:
  Fields(const std::string& text, char separator);

  [[nodiscard]] std::string text(const std::string& key) const { return variable(values_, key); }
  [[nodiscard]] std::optional<std::int64_t> number(const std::string& key) const {
    return parse_integer(text(key));
  }

 private:
  std::map<std::string, std::string> values_;
};

// The entries that are named `prefix` and a number, by that number.
std::map<std::int64_t, fs::path> numbered_entries(const fs::path& folder, std::string_view prefix = "");

}  // namespace molrun::host
