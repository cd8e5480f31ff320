// Energies, temperature and density over time.
#pragma once

#include "analysis/simulation/energies.hpp"
#include "report/analyses/analysis_report.hpp"

namespace molrun::report {

AnalysisReport energy_report(const analysis::Energies& energies, const fs::path& file);

}  // namespace molrun::report
