// The depth and Neff of each chain of a job, from the alignments that its engine left beside the models.
#pragma once

#include "analysis/fold/model_files.hpp"
#include "analysis/kernels/backend.hpp"

namespace molrun::analysis {

// The alignment of the chains that have one sequence.
struct ChainAlignment {
  Strings chains;
  std::size_t depth = 0;
  double neff = 0;
};

// A file counts for the chains whose sequence is its query, and several files of one chain are merged. A file
// that cannot be read adds to `warnings`, since the models' scores do not depend on it.
std::vector<ChainAlignment> measure_job_alignments(const JobFiles& job, const Structure& structure,
                                                   Backend& backend, Strings& warnings);

}  // namespace molrun::analysis
