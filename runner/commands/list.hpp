// molrun list
#pragma once

#include "commands/settings.hpp"
#include "report/document.hpp"
#include "store/inventory.hpp"

namespace molrun::commands {

// The catalog's entries of one kind. For images and datasets, it also shows the copies that are stored here.
Table list_catalog(catalog::Kind kind, const SettingOptions& options, const plan::World& world);

// The user's runs, the newest last. `in_local_time` is for people; otherwise the times are as recorded, in
// UTC.
Table list_runs(const Environment& environment, bool in_local_time);

// The images or datasets in the stores that these settings name.
std::vector<store::StoredItem> list_stored(catalog::Kind kind, const plan::Request& settings,
                                           const plan::World& world);

}  // namespace molrun::commands
