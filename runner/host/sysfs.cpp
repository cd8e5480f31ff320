#include "host/sysfs.hpp"

#include "host/snapshot.hpp"
#include "support/error.hpp"
#include "support/places.hpp"

namespace molrun::host {

fs::path system_root(const Environment& environment) {
  const std::string root = variable(environment, "MOLRUN_SYSROOT");
  if (root.empty()) return "/";
  return at_place("MOLRUN_SYSROOT", [&] {
    if (std::error_code absent; fs::is_regular_file(root, absent)) {
      return at_place(root, [&] { return unpack_bundle(root, user_places(environment).cache / "bundles"); });
    }
    require_folder(root);
    return absolute_path(root);
  });
}

std::string read_attribute(const fs::path& file) {
  return std::string(trim(read_if_readable(file).value_or("")));
}

std::optional<std::int64_t> read_number(const fs::path& file) { return parse_integer(read_attribute(file)); }

Fields::Fields(const std::string& text, char separator) {
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t at = line.find(separator);
    if (at != std::string_view::npos) values_.emplace(trim(line.substr(0, at)), trim(line.substr(at + 1)));
  }
}

std::map<std::int64_t, fs::path> numbered_entries(const fs::path& folder, std::string_view prefix) {
  std::map<std::int64_t, fs::path> entries;
  std::error_code absent;
  for (fs::directory_iterator entry(folder, absent), end; entry != end; entry.increment(absent)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(prefix)) continue;
    if (const auto number = parse_integer(name.substr(prefix.size()))) entries[*number] = entry->path();
  }
  return entries;
}

}  // namespace molrun::host
