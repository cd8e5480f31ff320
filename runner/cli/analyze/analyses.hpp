// The kinds of `molrun analyze`, and what they share.
#pragma once

#include "cli/arguments.hpp"
#include "commands/analyze/analysis.hpp"

namespace molrun::cli {

// A checked command line of `molrun analyze`, and the analysis that it asks for. No file has been read yet.
struct ParsedAnalysis {
  Arguments arguments;
  commands::Analysis analysis;
};

ParsedAnalysis read_trajectory_command(const Strings& args);
ParsedAnalysis read_energy_command(const Strings& args);
ParsedAnalysis read_fold_command(const Strings& args);
ParsedAnalysis read_msa_command(const Strings& args);
ParsedAnalysis read_kernels_command(const Strings& args);

int analyze_mdlog_command(const Strings& args);

// Adds --out, --device and --threads to the usage.
Arguments parse_analysis(Usage usage, const Strings& args);

// The option's value, if it was given. It may be from `least` to `most`.
std::optional<double> read_number(const Arguments& arguments, const std::string& name, double least,
                                  double most);
std::optional<std::int64_t> read_count(const Arguments& arguments, const std::string& name,
                                       std::int64_t most);

// Fails on what is wrong with a command line for `molrun analyze`, so that a run does not fail on it at its
// end.
void check_analysis(const Strings& args, bool has_gpu);

}  // namespace molrun::cli
