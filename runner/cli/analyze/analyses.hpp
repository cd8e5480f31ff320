// The kinds of `molrun analyze`, and what they share.
#pragma once

#include "analysis/kernels/backend.hpp"
#include "cli/arguments.hpp"
#include "plan/world.hpp"
#include "report/analyses/analysis_report.hpp"

namespace molrun {

int analyze_trajectory_command(const Strings& args, const World& world);
int analyze_msa_command(const Strings& args, const World& world);
int analyze_mdlog_command(const Strings& args, const World& world);

// Adds --out, --device and --threads to the usage. Fails at once if nothing could be written to the folder.
Arguments parse_analysis(Usage usage, const Strings& args);

BackendOptions read_backend(const Arguments& arguments, const World& world);

// The option's value, if it was given. It has to lie between the two, which count too.
std::optional<double> read_number(const Arguments& arguments, const std::string& name, double least,
                                  double most);
std::optional<std::int64_t> read_count(const Arguments& arguments, const std::string& name,
                                       std::int64_t most);

// Saves the report if there is a folder for it, and prints it, or `json`.
int deliver(AnalysisReport report, const std::string& json, const Backend& backend,
            const Arguments& arguments);

}  // namespace molrun
