// The backbone of a protein, residue by residue.
#pragma once

#include <optional>

#include "analysis/trajectory/residues.hpp"

namespace molrun::analysis {

// The backbone atoms of an amino acid, or those that a cap has.
struct BackboneAtoms {
  std::optional<std::uint32_t> n;
  std::optional<std::uint32_t> h;
  std::optional<std::uint32_t> ca;
  std::optional<std::uint32_t> c;
  std::optional<std::uint32_t> o;
  bool is_proline = false;
  bool follows_previous = false;  // by a peptide bond, in the topology's structure
};

// The amino acids and caps among some residues.
struct ProteinBackbone {
  std::vector<BackboneAtoms> atoms;
  Residues residues;  // the same ones
};

// Of the residues that have one of these atoms. Fails, in the name of `option`, if none is an amino acid.
ProteinBackbone backbone_of(const Topology& topology, const AtomList& atoms, const std::string& option);

}  // namespace molrun::analysis
