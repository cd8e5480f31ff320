// Where images' files and datasets are kept: in the site's store, which has a folder for each user, or else
// among the user's own data. What is there is code that others will run, so its owner has to be trusted.
#pragma once

#include <optional>
#include <vector>

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::store {

// The folders in which to look for stored images and datasets, and the one in which to put new ones.
struct StorePaths {
  fs::path shared;  // the site's store; may be empty
  fs::path own;     // the user's data folder
  Strings trusted;  // the users whose files may be used, besides this user and root

  // `kind` is a folder's name, such as "images".
  [[nodiscard]] std::vector<fs::path> folders(const std::string& kind) const;
  [[nodiscard]] std::optional<fs::path> find(const std::string& kind, const std::string& name) const;

  // The folder for this user's new files of that kind.
  [[nodiscard]] fs::path destination(const std::string& kind) const;
  [[nodiscard]] fs::path make_destination(const std::string& kind) const;
};

// Removes write permission for group and others from the path and all below it, so that other users can trust
// it.
void seal(const fs::path& path);

// Creates and seals the missing folders of an absolute path.
void make_sealed(const fs::path& folder);

}  // namespace molrun::store
