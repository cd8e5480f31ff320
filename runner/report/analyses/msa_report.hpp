// An alignment's depth and coverage, for people.
#pragma once

#include "analysis/msa.hpp"
#include "report/analyses/analysis_report.hpp"

namespace molrun::report {

AnalysisReport msa_report(const analysis::ComplexMsa& result, const fs::path& file);

}  // namespace molrun::report
