// What the user asked for.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "catalog/recipe.hpp"
#include "catalog/site.hpp"

namespace molrun {

struct Request {
  fs::path recipe;
  std::map<std::string, std::string> params;  // as typed, except that paths are absolute
  Strings args;                               // what followed --
  std::string site;
  std::string runtime;
  std::string image;
  std::optional<int> cpus;
  std::optional<int> gpus;
  bool allow_busy_gpus = false;
  std::string rocm;
  fs::path venv;
  std::vector<Mount> binds;
  Environment env;

  // The rest is from the site's profile and the user's configuration.
  std::map<std::string, std::string> images;
  std::map<std::string, HostSetup> environments;
  std::string site_gpu;
  std::string site_rocm;
  fs::path leases;
};

// These fill in what the request leaves open.
void apply_settings(Request& request, const Settings& settings);
void apply_site(Request& request, const Site& site);

// Checks the request's parameters against the recipe, and adds the defaults.
void complete_params(Request& request, const Recipe& recipe);

Values typed_params(const Request& request, const Recipe& recipe);

}  // namespace molrun
