// A predicted structure, from PDB or mmCIF. Lengths are in angstroms.
#pragma once

#include "analysis/geometry.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::analysis {

// An amino acid or a nucleotide, reduced to the two atoms that scores use.
struct Residue {
  std::string name;
  int number = 0;
  std::size_t chain = 0;
  std::size_t token = 0;  // the index of its anchor among AlphaFold 3's tokens
  Vec3 anchor;            // CA, or C1'
  Vec3 side;              // CB, or C3'; the anchor where there is neither
  float plddt = 0;        // of the anchor atom, and of the side atom
  float side_plddt = 0;
};

// A polymer chain, as a range of Structure::residues.
struct Chain {
  std::string name;
  std::size_t first = 0;  // of the residues
  std::size_t end = 0;
  bool is_nucleic = false;
};

// An atom other than hydrogen, for counting clashes.
struct HeavyAtom {
  Vec3 position;
  std::size_t residue = 0;
  bool is_sulphur = false;
};

// A predicted 3D structure: its protein and nucleic acid chains, residues and atoms. Ligands and ions count
// only towards `tokens`.
struct Structure {
  std::vector<Chain> chains;
  std::vector<Residue> residues;
  std::vector<HeavyAtom> atoms;
  std::size_t tokens = 0;  // one for each standard residue, and one for each heavy atom of any other
};

// Reads the file's first model. Fails unless the B-factors can be pLDDTs.
Structure read_structure(const fs::path& file);

}  // namespace molrun::analysis
