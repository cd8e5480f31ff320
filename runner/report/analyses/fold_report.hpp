// The report on predicted structures: one job's models, or the ranking of many jobs.
#pragma once

#include "analysis/fold/ranked_jobs.hpp"
#include "report/analyses/analysis_report.hpp"

namespace molrun::report {

// `reference` may be null. `folder` is where the report will be saved, for its links; without one it has no
// interactive views.
AnalysisReport fold_report(const analysis::RankedJobs& ranked, const analysis::Structure* reference,
                           const std::optional<fs::path>& folder);

}  // namespace molrun::report
