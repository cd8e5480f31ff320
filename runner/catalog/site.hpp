// A site says where runs happen: the runtime to use, and the storage and variables that every step gets.
#pragma once

#include <string>
#include <vector>

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun {

inline constexpr int site_format = 1;

struct Mount {
  fs::path source;
  fs::path target;
  bool read_only = false;

  bool operator==(const Mount&) const = default;
};

// Reads SRC[:DST[:ro]]. In a path, "\:" is a colon.
Mount parse_mount(const std::string& text);

struct Site {
  fs::path source;
  std::string name;
  std::string summary;
  std::string runtime;
  std::vector<Mount> binds;
  Environment env;
};

Site load_site(const fs::path& file);

}  // namespace molrun
