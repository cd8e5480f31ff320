// What AlphaFold and ColabFold say of a model beside its structure, in JSON or in a pickle.
#pragma once

#include "support/files.hpp"

namespace molrun {

struct Confidences {
  std::optional<double> ptm;
  std::optional<double> iptm;
  std::optional<double> ranking_score;
  std::vector<float> pae;  // in angstroms; a row for each residue or token that is aligned on
  std::size_t size = 0;    // of that square
};

// Adds what the file has, and they lack. It may be gzipped.
void read_confidences(const fs::path& file, Confidences& confidences);

}  // namespace molrun
