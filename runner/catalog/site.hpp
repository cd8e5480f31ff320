// A site says where runs happen, and what every run there needs. docs/sites.md describes its YAML.
#pragma once

#include <string>
#include <vector>

#include "catalog/cluster.hpp"
#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun {

inline constexpr int site_format = 1;
inline constexpr int config_format = 1;

struct Mount {
  fs::path source;
  fs::path target;
  bool read_only = false;

  bool operator==(const Mount&) const = default;
};

// Reads SRC[:DST[:ro]]. In a path, "\:" is a colon.
Mount parse_mount(const std::string& text);

// Bound at its own path, it would hide an image's programs.
bool is_system_folder(const fs::path& folder);

// A Python environment for uv to make.
struct PythonPackages {
  std::string python;
  std::string index;
  Strings packages;
};

// How software that is installed on the host becomes usable. The parts apply in this order.
struct HostSetup {
  Strings modules;
  fs::path source;  // a script for bash
  std::string conda;
  fs::path venv;
  PythonPackages uv;  // what molrun puts in the venv, if anything
  std::string rocm;   // the version of an installation in /opt
};

// What both a site's profile and the user's configuration can say.
struct Settings {
  std::string runtime;
  Strings other_runtimes;  // for where that is not installed
  std::string scheduler;
  JobOptions slurm;
  Strings storage;  // patterns for a folder of the user's that has more room than the home folder
  fs::path store;   // for the images and datasets of all users
  Strings trusted;  // the users whose things in it are used
  Strings shared;   // folders that all nodes see
  std::vector<Mount> binds;
  Environment env;
  std::map<std::string, std::string> images;      // what to use instead of the catalog's image of that name
  std::map<std::string, HostSetup> environments;  // the same, for the runtime host
};

// `keys` are those that the file may have besides the settings.
Settings read_settings(const Yaml& root, Strings keys);

struct Site {
  fs::path source;
  std::string name;
  std::string summary;
  Strings hosts;    // patterns for the names of its machines
  std::string gpu;  // these two describe those machines, for planning elsewhere
  std::string rocm;
  fs::path leases;
  std::map<std::string, fs::path> datasets;
  std::map<std::string, std::string> image_scripts;  // patterns for scripts that name the site's own image
  Cluster cluster;
  Settings settings;
};

Site load_site(const fs::path& file);

bool has_host(const Site& site, const std::string& host);

// The user's configuration.
struct Config {
  std::string site;
  Settings settings;
  std::map<std::string, Settings> sites;  // these win, at that site
};

// Without the file, nothing is set.
Config load_config(const fs::path& file);

}  // namespace molrun
