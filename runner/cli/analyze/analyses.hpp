// The kinds of `molrun analyze`, and what they share.
#pragma once

#include "analysis/kernels/backend.hpp"
#include "cli/arguments.hpp"
#include "plan/world.hpp"
#include "report/analyses/analysis_report.hpp"

namespace molrun {

struct Conclusions {
  AnalysisReport report;
  std::string json;
};

// An analysis whose command line has been checked, and none of whose files has been looked at.
struct Analysis {
  Arguments arguments;
  std::function<Conclusions(Backend&, const World&)> work;
};

Analysis read_trajectory_command(const Strings& args);
Analysis read_energy_command(const Strings& args);
Analysis read_fold_command(const Strings& args);
Analysis read_msa_command(const Strings& args);

int analyze_mdlog_command(const Strings& args);

// Adds --out, --device and --threads to the usage.
Arguments parse_analysis(Usage usage, const Strings& args);

// The option's value, if it was given. It has to lie between the two, which count too.
std::optional<double> read_number(const Arguments& arguments, const std::string& name, double least,
                                  double most);
std::optional<std::int64_t> read_count(const Arguments& arguments, const std::string& name,
                                       std::int64_t most);

// Fails on what is wrong with a command line for `molrun analyze`, so that no run finds it out at its end.
void check_analysis(const Strings& args, bool has_gpu);

}  // namespace molrun
