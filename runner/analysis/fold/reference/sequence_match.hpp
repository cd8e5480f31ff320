// Which residues of a model's chain are which of a reference's, by alignment of their sequences.
#pragma once

#include "analysis/fold/structure.hpp"
#include "analysis/kernels/kernels.hpp"

namespace molrun::analysis {

// All that the alignment of a chain depends on.
struct ChainSequence {
  std::string letters;
  std::vector<int> numbers;
  std::vector<bool> breaks;  // whether residues seem to be missing before this one
  bool is_nucleic = false;

  bool operator<(const ChainSequence& other) const;
};

ChainSequence chain_sequence(const Structure& structure, const Chain& chain);

// The aligned residues of two chains, mutated ones included.
struct SequenceMatch {
  std::vector<PointPair> pairs;  // the model's residue and the reference's, counted within their chains
  std::size_t identical = 0;
};

// Empty if the two are no more alike than unrelated chains may be.
SequenceMatch match_sequences(const ChainSequence& model, const ChainSequence& reference);

}  // namespace molrun::analysis
