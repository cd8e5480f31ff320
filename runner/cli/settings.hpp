// Settings, each from the first that has it of: option, variable, the user's configuration, the site's
// profile.
#pragma once

#include "cli/arguments.hpp"
#include "plan/request.hpp"
#include "plan/world.hpp"

namespace molrun {

Option site_option();
Site read_site(const Arguments& arguments, const World& world);

std::vector<Option> setting_options();
Request read_settings(const Arguments& arguments, const World& world);

// The two sides of NAME=VALUE, which was given to this option.
std::pair<std::string, std::string> split_assignment(const std::string& option, const std::string& text);

}  // namespace molrun
