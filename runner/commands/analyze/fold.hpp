// Analysing a prediction's folder: from its path to the report.
#pragma once

#include "commands/analyze/analysis.hpp"

namespace molrun::commands {

// The input and options of `molrun analyze fold`, which scores an existing prediction.
struct FoldRequest {
  fs::path path;                     // a folder of models, or one file of a model
  std::optional<fs::path> pae_file;  // for a single model whose PAE is not found by its name
  double pae_cutoff = 10;            // of ipSAE, in angstroms
};

Analysis fold_analysis(FoldRequest request);

}  // namespace molrun::commands
