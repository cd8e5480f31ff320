// A prediction's models and their scores, for people.
#pragma once

#include "analysis/fold/fold.hpp"
#include "report/analyses/analysis_report.hpp"

namespace molrun::report {

AnalysisReport fold_report(const std::vector<analysis::FoldModel>& models);

}  // namespace molrun::report
