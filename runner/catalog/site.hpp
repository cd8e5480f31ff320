// A site says where runs happen, and what every run there needs. docs/reference/settings.md describes its
// YAML.
#pragma once

#include <string>
#include <vector>

#include "catalog/cluster.hpp"
#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun::catalog {

inline constexpr int site_format = 1;
inline constexpr int config_format = 1;

// A bind mount: a path of the host that is made visible in a container.
struct Mount {
  fs::path source;
  fs::path target;
  bool read_only = false;

  bool operator==(const Mount&) const = default;
};

// Reads SRC[:DST[:ro]]. In a path, "\:" is a colon.
Mount parse_mount(const std::string& text);

// Whether mounting the folder at the same path in a container would hide the image's own programs.
bool is_system_folder(const fs::path& folder);

// A Python environment for uv to create: the Python version, the package index and the packages.
struct PythonPackages {
  std::string python;
  std::string index;
  Strings packages;
};

// How to activate software that is installed on the host, for steps that run without a container. The fields
// are applied in this order.
struct HostSetup {
  Strings modules;
  fs::path source;  // a script for bash
  std::string conda;
  fs::path venv;
  PythonPackages uv;  // what molrun puts in the venv, if anything
  std::string rocm;   // the version of an installation in /opt
};

// The configurable defaults for runs: container runtime, scheduler, storage, mounts and variables. A site's
// profile, the user's configuration and an instructor's class file can each give them.
struct Settings {
  std::string runtime;
  Strings other_runtimes;  // tried in order if `runtime` is not installed
  std::string scheduler;
  JobOptions slurm;
  Strings storage;  // patterns for a folder of the user's that has more room than the home folder
  fs::path store;   // for the images and datasets of all users
  Strings trusted;  // the users whose files in the store may be used
  Strings shared;   // folders that all nodes see
  std::vector<Mount> binds;
  Environment env;
  std::map<std::string, std::string> images;      // replacements for the catalog's images, by name
  std::map<std::string, HostSetup> environments;  // the same, for --runtime host
};

// `keys` are those that the file may have besides the settings.
Settings read_settings(const Yaml& root, Strings keys);

// A site's profile: the description of one group of machines or one cluster, and the settings for runs there.
struct Site {
  fs::path source;  // its YAML file
  std::string name;
  std::string summary;
  Strings hosts;       // shell patterns for its host names
  Strings partitions;  // shell patterns for its Slurm partitions
  std::string gpu;     // its GPU model and ROCm version, for planning on another machine
  std::string rocm;
  fs::path leases;  // the folder for GPU and CPU leases
  std::map<std::string, fs::path> datasets;
  std::map<std::string, std::string> image_scripts;  // by image, a pattern for the site's scripts that run it
  Cluster cluster;
  Settings settings;
};

Site load_site(const fs::path& file);

bool has_host(const Site& site, const std::string& host);
bool matches_partition(const Strings& patterns, const std::string& partition);

// The user's own configuration, from config.yaml: the default site, and settings for all sites or for one.
struct Config {
  std::string site;
  Settings settings;
  std::map<std::string, Settings> sites;  // by site; there they override `settings`
};

// A missing file gives an empty configuration.
Config load_config(const fs::path& file);

}  // namespace molrun::catalog
