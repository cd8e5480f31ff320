// Running an analysis of any kind on the CPU or a GPU, and saving its results.
#pragma once

#include <functional>
#include <optional>

#include "analysis/kernels/backend.hpp"
#include "plan/world.hpp"
#include "report/analyses/analysis_report.hpp"

namespace molrun::commands {

// What an analysis found: a report for people, and the document that --json prints.
struct AnalysisOutput {
  report::AnalysisReport report;
  std::string json;
};

// An analysis whose options have been checked. Calling it reads the files and does the work.
using Analysis = std::function<AnalysisOutput(analysis::Backend&, const plan::World&)>;

// The options that all analyses have.
struct AnalysisSettings {
  std::optional<fs::path> folder;  // for the tables, the plots and the report
  analysis::DeviceChoice device = analysis::DeviceChoice::automatic;
  std::optional<int> threads;  // if not all the CPUs that molrun may use
};

// Checks the folder first, so that no work is wasted. A GPU that is used is leased until this returns.
AnalysisOutput run_analysis(const Analysis& analysis, const AnalysisSettings& settings,
                            const plan::World& world);

}  // namespace molrun::commands
