// Finding a dataset on shared storage, or else downloading it.
#pragma once

#include "catalog/dataset.hpp"
#include "store/tool_runner.hpp"
#include "store/store_paths.hpp"

namespace molrun {

using SiteDatasets = std::map<std::string, fs::path>;

// The site's copy comes first.
std::optional<fs::path> find_dataset(const Dataset& dataset, const SiteDatasets& of_site, const StorePaths& stores);

// Where a download goes.
fs::path dataset_destination(const Dataset& dataset, const StorePaths& stores);

// What has arrived of an unfinished download.
fs::path partial_download(const Dataset& dataset, const StorePaths& stores);

// Unless `agreed`, it asks before a large download.
void download_dataset(const Dataset& dataset, const StorePaths& stores, bool agreed, const Environment& environment,
                      ToolRunner& tools);

}  // namespace molrun
