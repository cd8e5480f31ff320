// Analysing what gmx energy wrote: from its file to the report.
#pragma once

#include "commands/analyze/analysis.hpp"

namespace molrun::commands {

Analysis energy_analysis(const fs::path& xvg);

}  // namespace molrun::commands
