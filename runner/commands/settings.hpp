// Combines the sources of settings. Each setting comes from the first of these that has it: an option, an
// environment variable, the class, the user's configuration, the site's profile.
#pragma once

#include <optional>

#include "classes/course.hpp"
#include "plan/request.hpp"
#include "plan/world.hpp"

namespace molrun::commands {

// The command-line options that say where, and with what software and hardware, a command runs. An empty
// field was not given.
struct SettingOptions {
  std::optional<std::string> site;  // the name or file of a profile
  std::string runtime;
  std::string scheduler;
  std::string rocm;
  std::optional<fs::path> venv;
  std::optional<std::string> conda;
  Strings modules;
  std::vector<catalog::Mount> binds;
  Strings variables;  // each is NAME=VALUE, or NAME to pass on the user's value without recording it
  std::optional<int> cpus;
  std::optional<int> gpus;
  std::optional<int> nodes;
  bool all_gpus = false;
  std::vector<int> gpu_ids;
  bool allow_busy_gpus = false;
  catalog::JobOptions slurm;
};

// Whether the options name software that is installed on the host.
inline bool names_host_software(const SettingOptions& options) {
  return options.venv || options.conda || !options.modules.empty();
}

// The profile that `option` or the settings name, or else the one that lists this host or this cluster's
// partitions.
catalog::Site choose_site(const std::optional<std::string>& option,
                          const std::optional<classes::Course>& course, const plan::World& world);

// A request with all the settings in force, and nothing to run yet.
plan::Request resolve_settings(const SettingOptions& options, const std::optional<classes::Course>& course,
                               const plan::World& world);

// The same, for a caller that has no other use for the class's file.
inline plan::Request resolve_settings(const SettingOptions& options, const plan::World& world) {
  return resolve_settings(options, classes::joined_course(world.environment), world);
}

// Secrets are not recorded, so a resumed run has to read them from the settings files again. This exports
// those that are not already in molrun's environment.
void recall_secrets(const plan::Request& request, const std::optional<classes::Course>& course,
                    const plan::World& world);

// The form in which a request names the image that the user typed: a file or folder becomes an absolute path,
// and docker:// is dropped.
std::string read_image(const std::string& text, const plan::World& world);

}  // namespace molrun::commands
