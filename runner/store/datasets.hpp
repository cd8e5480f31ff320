// Finding a dataset on shared storage, or else downloading it.
#pragma once

#include "catalog/dataset.hpp"
#include "store/chores.hpp"
#include "store/depot.hpp"

namespace molrun {

using SiteDatasets = std::map<std::string, fs::path>;

// The site's copy comes first.
std::optional<fs::path> find_dataset(const Dataset& dataset, const SiteDatasets& of_site, const Depot& depot);

// Where a download goes.
fs::path dataset_destination(const Dataset& dataset, const Depot& depot);

// What has arrived of an unfinished download.
fs::path partial_download(const Dataset& dataset, const Depot& depot);

// Unless `agreed`, it asks before a large download.
void download_dataset(const Dataset& dataset, const Depot& depot, bool agreed, const Environment& environment,
                      Chores& chores);

}  // namespace molrun
