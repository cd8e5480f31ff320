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
  std::string site;
  std::string runtime;
  std::string image;
  std::optional<int> cpus;
  std::vector<Mount> binds;
  Environment env;
};

// What the request leaves open comes from the site.
void apply_site(Request& request, const Site& site);

// Checks the request's parameters against the recipe, and adds the defaults.
void complete_params(Request& request, const Recipe& recipe);

Values typed_params(const Request& request, const Recipe& recipe);

}  // namespace molrun
