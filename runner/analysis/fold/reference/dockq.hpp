// DockQ of one interface (Basu and Wallner, PLoS ONE 11, e0161879), with the conventions of DockQ 2: mutated
// residues are not matched, and those in HETATM records do not count at all.
#pragma once

#include "analysis/fold/reference/chain_mapping.hpp"

namespace molrun::analysis {

// Two chains of a reference, as pairs of their residues, counted within the chains.
struct NativeInterface {
  std::vector<PointPair> contacts;  // with heavy atoms within 5 Å; the chains do not meet if there is none
  std::vector<PointPair> near;      // within 10 Å
};

NativeInterface native_interface(const Structure& reference, const Chain& first, const Chain& second);

// `native` is that of the two matches' reference chains, in this order.
double dockq_of(const Structure& model, const Structure& reference, const NativeInterface& native,
                const ChainMatch& first, const ChainMatch& second);

}  // namespace molrun::analysis
