// How deep and how diverse an alignment is.
#pragma once

#include "analysis/formats/alignment.hpp"
#include "analysis/kernels/backend.hpp"
#include "support/text.hpp"

namespace molrun::analysis {

inline constexpr double usual_identity = 0.8;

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

// One distinct chain of an alignment.
struct ChainMsa {
  std::string name;  // the letters of its copies, as ColabFold gives them in the model
  std::size_t copies = 1;
  MsaResult msa;
};

// An alignment as a whole, and chain by chain. The coverage and the Neff of a residue are those in its chain.
struct ComplexMsa {
  MsaResult whole;
  std::vector<ChainMsa> chains;
};

ComplexMsa analyze_complex_msa(const ComplexAlignment& alignment, double identity, Backend& backend);

// For each chain, its own columns of the rows that have a residue there. A complex's unpaired rows are padded
// with gaps for the other chains, which would make them all look alike.
std::vector<Strings> rows_by_chain(const ComplexAlignment& alignment);

}  // namespace molrun::analysis
