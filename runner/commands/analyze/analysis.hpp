// Running an analysis of any kind on the CPU or a GPU, and saving its results.
#pragma once

#include <functional>
#include <optional>

#include "analysis/kernels/backend.hpp"
#include "plan/world.hpp"
#include "report/analyses/analysis_report.hpp"

namespace molrun::commands {

// The output of `molrun analyze`: a report for people, and the document that --json prints.
struct AnalysisOutput {
  report::AnalysisReport report;
  std::string json;
};

// A function that carries out one `molrun analyze` command: it reads the input files and computes the
// results. Its options are already checked and bound.
using Analysis = std::function<AnalysisOutput(analysis::Backend&, const plan::World&)>;

// The options common to all `molrun analyze` commands: the output folder, the device and the threads.
struct AnalysisSettings {
  std::optional<fs::path> folder;  // for the tables, the plots and the report
  analysis::DeviceChoice device = analysis::DeviceChoice::automatic;
  std::optional<int> threads;  // if not all the CPUs that molrun may use
};

// Checks the folder first, so that no work is wasted. A GPU that is used is leased until this returns.
AnalysisOutput run_analysis(const Analysis& analysis, const AnalysisSettings& settings,
                            const plan::World& world);

}  // namespace molrun::commands
