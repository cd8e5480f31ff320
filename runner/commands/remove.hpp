// molrun remove
#pragma once

#include "commands/settings.hpp"
#include "report/document.hpp"

namespace molrun::commands {

// Removes the user's own copies of an image or a dataset, and fails if there are none. Returns a row for each
// copy: its name, its size and its place.
Table remove_stored(catalog::Kind kind, const std::string& name, const SettingOptions& options,
                    const plan::World& world);

}  // namespace molrun::commands
