// Settings, each from the first that has it of: option, variable, the class, the user's configuration, the
// site's profile.
#pragma once

#include "cli/arguments.hpp"
#include "plan/request.hpp"
#include "plan/world.hpp"
#include "store/inventory.hpp"

namespace molrun {

Option site_option();
Site read_site(const Arguments& arguments, const World& world);

std::vector<Option> setting_options();
Request read_settings(const Arguments& arguments, const World& world);

// For a run that is resumed: sets those of its secrets that come from a file of settings, unless they are
// set.
void recall_secrets(const Request& request, const World& world);

// Those among them that go to Slurm.
std::vector<Option> slurm_options();
JobOptions read_job_options(const Arguments& arguments);

// For the commands that look at what is stored: images or datasets.
std::vector<Option> store_options();
std::vector<StoredItem> read_stored_items(Kind kind, const Arguments& arguments, const World& world);

// A file or a folder becomes its absolute path.
std::string read_image(const std::string& text, const World& world);

// The two sides of NAME=VALUE, which was given to this option.
std::pair<std::string, std::string> split_assignment(const std::string& option, const std::string& text);

}  // namespace molrun
