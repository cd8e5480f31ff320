// Where molrun keeps what belongs to one user.
#pragma once

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun {

struct Places {
  fs::path config;  // the user's own catalog
  fs::path data;    // runs, and images where Podman's own store will not do
  fs::path cache;   // may be deleted whenever no molrun is running
};

// Below MOLRUN_HOME if that is set, or else the XDG folders.
Places user_places(const Environment& environment);

// Where this molrun was started from. After an upgrade, the new one is there.
fs::path own_path();

// What came with molrun: its catalog, and libexec/.
fs::path installed_folder();

// A compiled part of molrun that is loaded or started only when it is needed. It may not have been built.
fs::path own_library(const std::string& name);

inline fs::path config_file(const Environment& environment) {
  return user_places(environment).config / "config.yaml";
}

// The folder that the variable names, or else `fallback` in the home folder.
fs::path xdg_folder(const Environment& environment, const std::string& name, const fs::path& fallback);

}  // namespace molrun
