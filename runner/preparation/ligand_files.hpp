// Reading the files that describe a ligand.
#pragma once

#include "preparation/system.hpp"
#include "support/files.hpp"

namespace molrun::preparation {

// The first molecule of an sdf, mol or mol2 file. Only its atoms are read here; RDKit reads the bonds.
struct MoleculeFile {
  SystemResidue atoms;
  std::string text;
  std::string format;  // sdf or mol2
  bool has_more = false;
};

MoleculeFile read_molecule_file(const fs::path& path);

// A ligand's ready itp file, with what belongs to it in the files beside it.
struct LigandTopology {
  std::string name;  // of the molecule type
  std::string residue_name;
  Strings atom_names;  // no two are the same
  std::vector<std::pair<std::size_t, std::size_t>> bonds;
  int charge = 0;
  std::string types;  // the atom types and other parameters, which have to precede all molecule types
  std::string molecule;
  std::optional<SystemResidue> pose;  // from a gro, pdb or mol2 file of the same name
};

// Whether the residue has all atoms of the topology, and those that are bonded there lie side by side.
bool fits_topology(const SystemResidue& residue, const LigandTopology& topology);

// `files` gets the paths of the other files that it reads.
LigandTopology read_ligand_topology(const fs::path& path, std::vector<fs::path>& files);

}  // namespace molrun::preparation
