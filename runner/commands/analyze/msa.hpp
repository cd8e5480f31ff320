// Analysing an alignment: from its file to the report.
#pragma once

#include "commands/analyze/analysis.hpp"

namespace molrun::commands {

// Sequences that are equal in at least `identity` of the columns count as one.
Analysis msa_analysis(const fs::path& file, double identity);

}  // namespace molrun::commands
