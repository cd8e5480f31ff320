// The files from which pdb2gmx and the preparation's scripts build a system.
#pragma once

#include "preparation/options.hpp"
#include "preparation/system.hpp"

namespace molrun::preparation {

// The chains and any crystal water, by the force field's names. A missing atom has an occupancy of 0.
std::string pdb_for_pdb2gmx(const MolecularSystem& system, const ForceField& force_field);

// For a force field in a folder, whose residues GROMACS's own residuetypes.dat may lack.
std::string residue_types(const MolecularSystem& system, const ForceField& force_field);

// The JSON that repair.py reads beside that PDB file.
std::string repair_job(const MolecularSystem& system, const PreparationOptions& options);

// The JSON that parameterise.py reads.
std::string ligand_job(const Ligand& ligand, const MolecularSystem& system, const PreparationOptions& options,
                       const std::string& water);

// All copies of an ion, or of a ligand with a ready topology.
std::string gro_of(const Ligand& ligand);

}  // namespace molrun::preparation
