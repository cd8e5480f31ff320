// Energies, temperature and density over time.
#pragma once

#include "analysis/simulation/energies.hpp"
#include "report/analyses/analysis_report.hpp"

namespace molrun::report {

// `terms` are those to show and plot, if not the main ones.
AnalysisReport energy_report(const analysis::Energies& energies, const fs::path& file,
                             const Strings& terms = {});

}  // namespace molrun::report
