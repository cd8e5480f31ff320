// What a topology holds, and whether that is the system that was asked for.
#pragma once

#include <set>

#include "preparation/system.hpp"
#include "preparation/topology_file.hpp"

namespace molrun::preparation {

// A residue of a polymer, as a topology has it.
struct BuiltResidue {
  std::string name;    // the wwPDB's
  std::string number;  // with any insertion code
  Strings atoms;
  std::size_t heavy_atoms = 0;
  double charge = 0;
};

// A kind of ligand or ion in a topology.
struct BuiltLigand {
  std::string name;
  std::int64_t copies = 0;
  double charge = 0;  // of one
};

// The solute of a topology: its chains as the bonds of their backbones join them, its disulfides and its
// ligands.
struct BuiltSystem {
  std::vector<std::vector<BuiltResidue>> chains;
  std::set<std::size_t> cyclic_chains;
  std::set<std::pair<std::size_t, std::size_t>>
      disulfides;  // by the residues' places among those of all chains
  std::vector<BuiltLigand> ligands;
  Strings solvent;  // the names of the residues of water, salt and lipids
  bool has_lipids = false;
  double charge = 0;
  std::int64_t atoms = 0;
};

// Ions count as salt unless the system `has_no_salt`.
BuiltSystem summarise_topology(const TopologyContent& topology, bool has_no_salt);

int count_residues(const BuiltSystem& built);  // without caps

// Each way in which the topology is not the system. The states and charges of `system` have to be known.
Strings find_differences(const MolecularSystem& system, const BuiltSystem& built);

// "HIS 15 of chain A as HIE" for each histidine whose state pdb2gmx has chosen. There must be no differences.
Strings chosen_histidines(const MolecularSystem& system, const BuiltSystem& built);

}  // namespace molrun::preparation
