// How deep and how diverse an alignment is.
#pragma once

#include "analysis/kernels/backend.hpp"
#include "support/text.hpp"

namespace molrun::analysis {

// The depth, the coverage and the effective number of sequences (Neff) of a multiple sequence alignment.
struct MsaResult {
  std::string query;      // the first sequence
  std::size_t depth = 0;  // the number of sequences
  double identity = 0;    // the threshold used for Neff
  double neff = 0;
  std::vector<std::uint32_t> coverage;  // of each residue of the query: the sequences that have one there
  std::vector<double> residue_neff;     // the same, with each counted by its weight
};

// A sequence's weight is one over the number of those that equal it in at least `identity` of the columns,
// gaps included. Neff is the sum of the weights.
MsaResult analyze_msa(const Strings& rows, double identity, Backend& backend);

}  // namespace molrun::analysis
