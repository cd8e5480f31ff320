// What takes up room: the images and the datasets that are here.
#pragma once

#include "catalog/catalog.hpp"
#include "runtimes/runtime.hpp"
#include "store/datasets.hpp"

namespace molrun {

struct StoredItem {
  std::string name;  // in the catalog, or else its own
  std::int64_t bytes = 0;
  std::string place;
  std::function<void()> remove;  // empty unless it is this user's
};

// `runtime` is the one whose own store to look in, if it has one.
std::vector<StoredItem> stored_images(const Catalog& catalog, const StorePaths& stores, const std::string& runtime,
                                   const Environment& environment);

std::vector<StoredItem> stored_datasets(const Catalog& catalog, const SiteDatasets& of_site, const StorePaths& stores);

}  // namespace molrun
