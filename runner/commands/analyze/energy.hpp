// Analysing a simulation's energies: from its files to the report.
#pragma once

#include "analysis/plots.hpp"
#include "commands/analyze/analysis.hpp"

namespace molrun::commands {

// `inputs` are edr or xvg files, or a run. `terms` are those to plot, if not the main ones.
Analysis energy_analysis(const Strings& inputs, analysis::Interval times, const Strings& terms);

}  // namespace molrun::commands
