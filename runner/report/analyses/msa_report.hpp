// An alignment's depth and coverage, for people.
#pragma once

#include "analysis/msa.hpp"
#include "report/analyses/analysis_report.hpp"

namespace molrun {

AnalysisReport msa_report(const MsaResult& msa, const fs::path& file);

}  // namespace molrun
