// What molrun has to know of a force field before pdb2gmx is run.
#pragma once

#include <map>

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::preparation {

// A force field that GROMACS has, or that the user gives as a folder: its family, and which residues and
// ions it has under which names.
struct ForceField {
  std::string name;   // for pdb2gmx -ff
  std::string water;  // the model that it was made for
  bool is_amber = false;
  bool is_charmm = false;

  // By the wwPDB's name, or Amber's for a protonation state, the name to give pdb2gmx. It lacks the twenty
  // amino acids, which every force field has.
  std::map<std::string, std::string> residues;

  // The atoms besides hydrogens of its modified residues, and any atoms of other residues that it names in
  // its own way. Such a name follows the wwPDB's, after a colon.
  std::map<std::string, Strings> atoms;

  std::map<std::string, std::string> ions;  // by the wwPDB's name, the molecule type
  std::map<fs::path, std::string> files;    // of a folder, by their names
};

// `name` is one of GROMACS's, or the path of a folder.
ForceField load_force_field(const std::string& name);

}  // namespace molrun::preparation
