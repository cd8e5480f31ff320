// The options that override settings: their help, and their conversion to typed values.
#pragma once

#include "cli/arguments.hpp"
#include "commands/settings.hpp"

namespace molrun::cli {

Option site_option();

// The options of every command that starts something. They include slurm_options.
std::vector<Option> setting_options();

// The options for the commands that look at stored images or datasets.
std::vector<Option> store_options();

// Reads whichever of the options above were given.
commands::SettingOptions read_setting_options(const Arguments& arguments);

// The options that are passed on to Slurm.
std::vector<Option> slurm_options();
catalog::JobOptions read_job_options(const Arguments& arguments);

}  // namespace molrun::cli
