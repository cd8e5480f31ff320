// The tables of `molrun analyze fold`.
#pragma once

#include "analysis/fold/fold.hpp"
#include "support/table.hpp"

namespace molrun::report {

// A model, with its job and its rank in that job.
struct ListedModel {
  const analysis::FoldJob* job = nullptr;
  std::size_t rank = 1;

  [[nodiscard]] const analysis::FoldModel& model() const { return job->models[rank - 1]; }
};

using ListedModels = std::span<const ListedModel>;

// In these four, a first column names the job if the models are of several.
Table models_table(ListedModels models);
Table interfaces_table(ListedModels models);
Table plddt_table(ListedModels models);
Table contacts_table(ListedModels models);

// A row for each job, with its best model's scores.
Table jobs_table(std::span<const analysis::FoldJob> jobs);

Table rmsd_table(const analysis::FoldJob& job);
Table alignments_table(const analysis::FoldJob& job);

std::optional<double> lowest_neff_of(const analysis::FoldJob& job);

// For the eye: its first rows, and no column that is empty.
Table abridged(Table table, std::size_t most_rows = 25);

}  // namespace molrun::report
