// Where images' files and datasets are kept: in the site's store, which has a folder for each user, or else
// among the user's own data. What is there is code that others will run, so its owner has to be trusted.
#pragma once

#include <optional>
#include <vector>

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun {

struct StorePaths {
  fs::path shared;  // may be empty
  fs::path own;
  Strings trusted;  // besides the user and root

  // `kind` is a folder's name, such as "images".
  [[nodiscard]] std::vector<fs::path> folders(const std::string& kind) const;
  [[nodiscard]] std::optional<fs::path> find(const std::string& kind, const std::string& name) const;

  // Where this user's new things of that kind go.
  [[nodiscard]] fs::path destination(const std::string& kind) const;
  [[nodiscard]] fs::path make_destination(const std::string& kind) const;
};

// Takes from others the right to change it, and all in it, so that they can trust it.
void seal(const fs::path& path);

// Makes what is missing of an absolute path, sealed.
void make_sealed(const fs::path& folder);

}  // namespace molrun
