// What the catalog accepts as a name, a version or a relative path.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>

#include "catalog/yaml.hpp"
#include "support/error.hpp"
#include "support/version.hpp"

namespace molrun::catalog {

// Names become options, file names and container names, so only characters valid in all three are allowed.
inline bool is_name(const std::string& name) {
  const auto is_alphanumeric = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0;
  };
  return !name.empty() && name.size() <= 64 && is_alphanumeric(name[0]) &&
         std::ranges::all_of(
             name, [&](char letter) { return is_alphanumeric(letter) || letter == '-' || letter == '_'; });
}

inline const std::string& require_name(const Yaml& node, const std::string& name) {
  if (!is_name(name)) {
    node.reject("'" + name + "' cannot be a name",
                "use up to 64 letters, digits, - and _, and start with a letter or a digit");
  }
  return name;
}

inline std::string read_name(const Yaml& map) { return require_name(map.at("name"), map.at("name").text()); }

inline void require_version(const std::string& text) {
  if (parse_version(text).empty()) {
    fail(Fault::usage, "'" + text + "' is no version", "write it as 6.3 or 6.3.1");
  }
}

// Empty if the key is absent.
inline std::string read_version(const Yaml& map, const std::string& key) {
  std::string text = map.text(key);
  if (const Yaml* node = map.find(key)) at_place(node->place(), [&] { require_version(text); });
  return text;
}

// Returns the normalised path. Fails unless it is relative and stays inside the folder, which `folder` names
// in the message.
inline fs::path require_inner_path(const fs::path& path, const std::string& folder) {
  fs::path plain = path.lexically_normal();
  if (!plain.has_filename()) plain = plain.parent_path();
  if (plain.empty() || plain.is_absolute() || *plain.begin() == ".." || plain == ".") {
    fail(Fault::usage, "'" + path.string() + "' is not inside " + folder, "give a relative path without ..");
  }
  return plain;
}

}  // namespace molrun::catalog
