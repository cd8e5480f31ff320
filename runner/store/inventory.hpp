// Listing the images and datasets that are stored on this machine.
#pragma once

#include "catalog/catalog.hpp"
#include "runtimes/runtime.hpp"
#include "store/datasets.hpp"

namespace molrun::store {

// A stored image or dataset, as `molrun list` shows it and `molrun remove` removes it.
struct StoredItem {
  std::string name;  // its name in the catalog, or else its file's name
  std::int64_t bytes = 0;
  std::string place;
  std::function<void()> remove;  // empty unless it belongs to this user
};

// The image files in `stores`, and the catalog's images in the runtime's own store, if it has one.
std::vector<StoredItem> stored_images(const catalog::Catalog& catalog, const StorePaths& stores,
                                      const std::string& runtime, const Environment& environment);

std::vector<StoredItem> stored_datasets(const catalog::Catalog& catalog, const SiteDatasets& of_site,
                                        const StorePaths& stores);

}  // namespace molrun::store
