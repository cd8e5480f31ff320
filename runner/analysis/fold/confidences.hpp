// Reading the confidence scores that the engines write for a model: JSON, pickles, and NumPy's files.
#pragma once

#include <map>

#include "analysis/fold/structure.hpp"
#include "analysis/formats/stored_array.hpp"

namespace molrun::analysis {

// An engine's own estimates of a model's accuracy, other than its predicted aligned error (PAE).
struct Confidences {
  std::optional<double> ptm;
  std::optional<double> iptm;
  std::optional<double> ranking_score;
  std::map<std::pair<std::size_t, std::size_t>, double> pair_iptms;  // by indices of Structure::molecules
  std::size_t pae_rows = 0;                                          // zero until a PAE has been read
};

// Fills in the fields that are still empty from this file, which may be gzipped. The first PAE goes to
// `take_pae_row`, in angstroms, with a row for each token that is aligned on. The file's pLDDTs go to the
// structure if that has none, and always from Boltz's plddt file, since Boltz's B-factors can be misplaced.
void read_confidences(const fs::path& file, Structure& structure, Confidences& confidences,
                      const FloatRowVisitor& take_pae_row);

}  // namespace molrun::analysis
