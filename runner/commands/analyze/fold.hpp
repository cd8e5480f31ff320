// Analysing predictions: from their paths to the report.
#pragma once

#include "analysis/fold/fold.hpp"
#include "commands/analyze/analysis.hpp"

namespace molrun::commands {

// The input and options of `molrun analyze fold`, which scores existing predictions.
struct FoldRequest {
  std::vector<fs::path> paths;       // folders of models or of jobs, zip files, or single files of models
  std::optional<fs::path> pae_file;  // for a single model whose PAE is not found by its name
  double pae_cutoff = 10;            // of ipSAE, in angstroms
  std::optional<analysis::ChainGroups> between;
  std::optional<fs::path> reference;
  std::optional<fs::path> best_copy;  // where the best model is to be copied
  std::optional<fs::path> folder;     // of the report, which links to the models
};

Analysis fold_analysis(FoldRequest request);

}  // namespace molrun::commands
