#include "support/places.hpp"

#include <pwd.h>
#include <unistd.h>

#include "support/error.hpp"
#include "support/process.hpp"

namespace molrun {
inline namespace support {

namespace {

fs::path home_folder(const Environment& environment) {
  if (const std::string home = variable(environment, "HOME"); !home.empty()) return home;
  const passwd* user = ::getpwuid(::geteuid());
  if (user == nullptr) fail(Fault::machine, "this user has no home folder", "set HOME or MOLRUN_HOME");
  return user->pw_dir;
}

}  // namespace

fs::path xdg_folder(const Environment& environment, const std::string& name, const fs::path& fallback) {
  const fs::path folder = variable(environment, name);
  return folder.is_absolute() ? folder : home_folder(environment) / fallback;
}

fs::path own_path() { return replace_all(fs::read_symlink(own_program), " (deleted)", ""); }

fs::path installed_folder() {
  const fs::path bin = own_path().parent_path();
  const fs::path in_build_tree = bin / "catalog";
  return is_present(in_build_tree) ? in_build_tree : bin.parent_path() / "share/molrun";
}

fs::path own_library(const std::string& name) {
  const fs::path folder = own_path().parent_path();
  // The program may itself be one of those parts.
  const bool is_beside =
      installed_folder().filename() == "catalog" || folder.string().ends_with("/lib/molrun");
  return folder / (is_beside ? "" : "../lib/molrun") / name;
}

Places user_places(const Environment& environment) {
  if (const std::string home = variable(environment, "MOLRUN_HOME"); !home.empty()) {
    const fs::path root = absolute_path(home);
    return {.config = root, .data = root, .cache = root / "cache"};
  }
  return {.config = xdg_folder(environment, "XDG_CONFIG_HOME", ".config") / "molrun",
          .data = xdg_folder(environment, "XDG_DATA_HOME", ".local/share") / "molrun",
          .cache = xdg_folder(environment, "XDG_CACHE_HOME", ".cache") / "molrun"};
}

}  // namespace support
}  // namespace molrun
