// Finding a dataset on shared storage, or else downloading it.
#pragma once

#include "catalog/dataset.hpp"
#include "store/store_paths.hpp"
#include "store/tool_runner.hpp"

namespace molrun::store {

// The folders of the datasets that a site provides, by name.
using SiteDatasets = std::map<std::string, fs::path>;

// The dataset's folder, if it is on this machine. The site's copy is preferred to a downloaded one.
std::optional<fs::path> find_dataset(const catalog::Dataset& dataset, const SiteDatasets& of_site,
                                     const StorePaths& stores);

// Where a download goes.
fs::path dataset_destination(const catalog::Dataset& dataset, const StorePaths& stores);

// The file that holds an unfinished download.
fs::path partial_download(const catalog::Dataset& dataset, const StorePaths& stores);

// What the user has agreed to in advance. For anything else, molrun asks.
struct Consent {
  bool to_size = false;
  bool to_terms = false;
};

void download_dataset(const catalog::Dataset& dataset, const StorePaths& stores, Consent consent,
                      const Environment& environment, ToolRunner& tools);

}  // namespace molrun::store
