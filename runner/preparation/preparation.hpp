// From a structure as it is deposited or predicted, to the system that is to be built from it.
#pragma once

#include "preparation/options.hpp"
#include "preparation/system.hpp"

namespace molrun::preparation {

// It starts no program: missing atoms and ligands' parameters are left to later steps. `ligand_files` gets
// the paths of the other files that it reads.
MolecularSystem prepare_system(const fs::path& structure, const PreparationOptions& options,
                               std::vector<fs::path>& ligand_files);

// How many atoms it will have in a dodecahedron of three-point water with this margin in nm; within an
// eighth.
std::int64_t estimate_atoms(const MolecularSystem& system, double margin);

}  // namespace molrun::preparation
