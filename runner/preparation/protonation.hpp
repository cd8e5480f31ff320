// Which side chains carry a proton, and which cysteines are joined.
#pragma once

#include "preparation/options.hpp"
#include "preparation/structure_file.hpp"

namespace molrun::preparation {

// Finds the disulfides, and gives each a length at which pdb2gmx makes the bond. It warns of other bonds
// between side chains, which are lost.
void find_disulfides(MolecularSystem& system, const StructureFile& file);

// Sets the state of each residue whose name, hydrogens or bond to a metal tell it. The hydrogens of a
// deposited entry do not count, since they are mostly the habit of the program that refined it.
void assign_protonation(MolecularSystem& system, const StructureFile& file,
                        const PreparationOptions& options);

// Whether the force field has this protonation state for a residue at this place.
bool can_have_state(const std::string& state, const MolecularSystem& system, ResiduePlace place,
                    const ForceField& force_field);

}  // namespace molrun::preparation
