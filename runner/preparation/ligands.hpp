// Which ligands, cofactors and ions are simulated, and where their parameters come from.
#pragma once

#include "preparation/molecules.hpp"

namespace molrun::preparation {

inline constexpr std::size_t most_ligand_atoms = 150;  // besides hydrogens

// Takes the chains of --chains, and the other molecules that touch one of them.
void select_chains(Molecules& molecules, const Strings& chains, Changes& changes);

// Leaves out additives and what the user has named, and groups the rest by kind. Fails on all that cannot be
// simulated well, with one option that goes on without it. `files` gets the paths of the files that it reads.
std::vector<Ligand> choose_ligands(const Molecules& molecules, const StructureFile& file,
                                   const PreparationOptions& options, bool is_in_membrane, Changes& changes,
                                   std::vector<fs::path>& files);

}  // namespace molrun::preparation
