// What the names of residues and elements stand for.
#pragma once

#include "preparation/system.hpp"

namespace molrun::preparation {

bool is_amino_acid(const std::string& name);  // one of the twenty
bool is_nucleotide(const std::string& name);  // one of the eight
bool is_d_amino_acid(const std::string& name);
bool is_water(const std::string& name);
bool is_lipid(const std::string& name);
bool is_sugar(const std::string& name);

// Whether it usually comes from the crystallisation: a buffer, salt, cryoprotectant, detergent or heavy atom.
bool is_additive(const std::string& name);

// The atoms besides hydrogens of an amino acid, nucleotide or cap within a chain; empty for other residues.
const Strings& atoms_of(const std::string& name);

// Turns the residue and atom names of Amber, CHARMM, GROMACS and older entries into the wwPDB's, and sets the
// protonation that such a name stands for.
void use_standard_names(SystemResidue& residue);

// The standard residue that a modified one derives from, by its name or else by its atoms; empty if there
// is none.
std::string parent_of(const SystemResidue& residue);

bool is_metal(const std::string& element);

// Whether two atoms are close enough for a covalent bond.
bool are_bonded(const SystemAtom& a, const SystemAtom& b);

// The charge of an ion that force fields commonly have, by the wwPDB's name.
std::optional<int> charge_of_common_ion(const std::string& name);

}  // namespace molrun::preparation
