// molrun list
#pragma once

#include "commands/settings.hpp"
#include "report/document.hpp"
#include "store/inventory.hpp"

namespace molrun {

// The catalog's entries of one kind. For images and datasets, it also shows the copies that are stored here.
Table list_catalog(Kind kind, const SettingOptions& options, const World& world);

// The user's runs, the newest last. `in_local_time` is for people; otherwise the times are as recorded, in
// UTC.
Table list_runs(const Environment& environment, bool in_local_time);

// The images or datasets in the stores that these settings name.
std::vector<StoredItem> list_stored(Kind kind, const Request& settings, const World& world);

}  // namespace molrun
