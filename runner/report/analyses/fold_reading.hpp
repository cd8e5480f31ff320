// A predicted model's scores in words: which regions and interfaces can be believed.
#pragma once

#include "analysis/fold/fold.hpp"
#include "report/document.hpp"

namespace molrun::report {

// For the job's best model.
std::vector<Finding> model_findings(const analysis::FoldJob& job);

// `neff` is that of the chain with the fewest relatives.
Finding alignment_finding(double neff);

// Each score of the whole model, with what it means.
Table readings_table(const analysis::FoldModel& model);

// The stretches of each chain, by their confidence.
Table regions_table(const analysis::FoldModel& model);

}  // namespace molrun::report
