// Where molrun keeps what belongs to one user.
#pragma once

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun {
inline namespace support {

// The user's folders for configuration, data and cache.
struct Places {
  fs::path config;  // the user's own catalog
  fs::path data;    // runs, datasets and images
  fs::path cache;   // may be deleted whenever no molrun is running
};

// Below MOLRUN_HOME if that is set, or else the XDG folders.
Places user_places(const Environment& environment);

// The path of molrun's executable. After an upgrade, it leads to the new version.
fs::path own_path();

// The folder with the built-in catalog and libexec/.
fs::path installed_folder();

// The path of a helper program or library in lib/molrun. The file is missing if it was not built.
fs::path own_library(const std::string& name);

inline fs::path config_file(const Environment& environment) {
  return user_places(environment).config / "config.yaml";
}

// The folder that the variable names, or else `fallback` in the home folder.
fs::path xdg_folder(const Environment& environment, const std::string& name, const fs::path& fallback);

}  // namespace support
}  // namespace molrun
