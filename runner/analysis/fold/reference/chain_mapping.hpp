// The ways of giving each chain of a model a chain of the reference, where several are alike.
#pragma once

#include <functional>

#include "analysis/fold/reference/sequence_match.hpp"
#include "analysis/fold/reference/similarity.hpp"

namespace molrun::analysis {

// A chain of the model and a chain of the reference that may be the same molecule.
struct ChainMatch {
  std::size_t model = 0;
  std::size_t reference = 0;
  const SequenceMatch* residues = nullptr;
};

// Matches that use no chain twice, in the order of the model's chains.
using ChainMapping = std::vector<const ChainMatch*>;

// Drops a match if one of its chains has a clearly better one, so that paralogues do not swap places.
void drop_worse_matches(std::vector<ChainMatch>& matches);

// The anchors of the matched residues; for nucleotides C3', as US-align takes it.
MatchedPoints points_of(const ChainMapping& mapping, const Structure& model, const Structure& reference);

// All mappings that match as many chains as can be. Empty if there are over `most`.
std::vector<ChainMapping> all_mappings(const std::vector<ChainMatch>& matches, std::size_t most);

// A few likely ones: each superimposes one match, and then pairs the chains that come to lie on each other.
std::vector<ChainMapping> mappings_by_superposition(const std::vector<ChainMatch>& matches,
                                                    const Structure& model, const Structure& reference);

// Exchanges chains for as long as that raises the score.
ChainMapping improved_by_swaps(ChainMapping mapping, const std::vector<ChainMatch>& matches,
                               const std::function<double(const ChainMapping&)>& score_of);

}  // namespace molrun::analysis
