// Scoring all the jobs in some folders and zip files, and ranking them against each other.
#pragma once

#include "analysis/fold/fold.hpp"

namespace molrun::analysis {

// What is to be scored.
struct FoldInput {
  std::vector<fs::path> paths;       // see find_jobs
  std::optional<fs::path> pae_file;  // for a single model whose PAE is not found by its name
  fs::path scratch;                  // a folder in which zip files may be unpacked for a while
  bool keeps_best_text = false;      // of every job in a zip file, and not only of the first zip files
};

// The outcome for one job or for many.
struct RankedJobs {
  std::vector<FoldJob> jobs;     // the best comes first; of several, only each best model keeps its residues
  std::string order;             // the scores that they are ranked by, in words
  std::vector<Problem> skipped;  // why other jobs could not be scored
  Strings warnings;
};

// A job that cannot be read does not hide the others. Fails if none can be.
RankedJobs rank_jobs(const FoldInput& input, const FoldOptions& options, Backend& backend);

}  // namespace molrun::analysis
