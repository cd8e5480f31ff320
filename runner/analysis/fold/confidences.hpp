// Reading the confidence scores that AlphaFold and ColabFold write for a model, as JSON or as a pickle.
#pragma once

#include "support/files.hpp"

namespace molrun::analysis {

// A predictor's own estimates of a model's accuracy: pTM, ipTM, its ranking score, and the predicted aligned
// error (PAE).
struct Confidences {
  std::optional<double> ptm;
  std::optional<double> iptm;
  std::optional<double> ranking_score;
  std::vector<float> pae;  // in angstroms; a row for each residue or token that is aligned on
  std::size_t size = 0;    // the number of rows of `pae`
};

// Fills in the fields that are still empty from this file, which may be gzipped.
void read_confidences(const fs::path& file, Confidences& confidences);

}  // namespace molrun::analysis
