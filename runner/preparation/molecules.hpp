// Sorting the residues of a structure into chains, water and other molecules, by their bonds.
#pragma once

#include "preparation/options.hpp"
#include "preparation/structure_file.hpp"

namespace molrun::preparation {

// A protein or nucleic acid as the file has it, which may have gaps and modified residues.
struct Polymer {
  std::vector<SystemResidue> residues;
  bool is_nucleic = false;
};

// The content of a structure file, by kind of molecule.
struct Molecules {
  std::vector<Polymer> polymers;
  std::vector<LigandCopy> others;  // ions, ligands and additives
  std::vector<SystemResidue> waters;
};

Molecules find_molecules(const StructureFile& file, const ForceField& force_field, Changes& changes);

// Whether the backbone leads from one residue to the next.
bool are_linked(const SystemResidue& previous, const SystemResidue& residue);

// The name of the standard residue or cap that it is or derives from; empty if there is none.
std::string standard_name_of(const SystemResidue& residue, const StructureFile& file);

// Whether --keep or --leave-out names it.
bool is_named_in(const SystemResidue& residue, const Strings& names);

}  // namespace molrun::preparation
