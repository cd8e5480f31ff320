// The scores of each target of a batch, which the sweep then gathers into one ranking.
#pragma once

#include "plan/workload.hpp"

namespace molrun::workloads {

// From the table of models that `analyze fold` has written: the best model's cells, as metrics JOB/COLUMN.
Values read_batch_scores(const fs::path& table, const fs::path& predictions);

// A row for each target that has scores.
report::Section ranking_section(const Values& scores, std::span<const plan::Target> targets,
                                const fs::path& predictions);

}  // namespace molrun::workloads
