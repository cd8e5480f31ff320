// Telling a file's polymer chains from each other and from its ligands, whatever its chain ids say.
#pragma once

#include <gemmi/model.hpp>

#include "analysis/fold/structure.hpp"

namespace molrun::analysis {

// A residue of any kind, with one conformation and no hydrogens.
struct SortedResidue {
  gemmi::Residue residue;
  std::string chain_name;  // as in the file, so perhaps empty or used twice
  bool follows_ter = false;
  bool is_polymer = false;
  bool starts_chain = false;  // only a polymer's residue does
};

// The residues of the first model, in the file's order.
std::vector<SortedResidue> sort_residues(const gemmi::Structure& structure, StructureRole role);

// CA or C1'. Null if it has neither.
const gemmi::Atom* anchor_of(const gemmi::Residue& residue);

// Whether the engines give it a single token.
bool is_standard_residue(const std::string& name);

// The one-letter code, of the parent for a modified residue or a force field's variant; X if it is unknown.
char letter_of(const std::string& name);

}  // namespace molrun::analysis
