// Energies, temperature and density over time.
#pragma once

#include "analysis/simulation/energies.hpp"
#include "report/analyses/analysis_report.hpp"

namespace molrun {

AnalysisReport energy_report(const Energies& energies, const fs::path& file);

}  // namespace molrun
