// From a structure as it is deposited or predicted, to one that pdb2gmx can take.
#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::analysis {

// A protein structure cleaned up for gmx pdb2gmx, to start a simulation from, with a list of what was
// changed.
struct StartStructure {
  std::string pdb;  // one model of whole chains, without hydrogens, water or alternate locations
  int residues = 0;
  int chains = 0;
  bool has_bridged_chains = false;  // by a disulfide, so that they have to be one molecule
  Strings changes;                  // in words, for the user
};

// Reads PDB or mmCIF, gzipped or not. It fails on a gap, a missing atom, and any residue that force fields do
// not have, unless `leave_out` has its name, or "all".
StartStructure read_start_structure(const fs::path& file, const Strings& leave_out);

}  // namespace molrun::analysis
