// The models of a prediction or of many, and their scores, for people.
#pragma once

#include "analysis/fold/ranked_jobs.hpp"
#include "report/analyses/analysis_report.hpp"

namespace molrun::report {

AnalysisReport fold_report(const analysis::RankedJobs& ranked);

}  // namespace molrun::report
