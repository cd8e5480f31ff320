// The ligands that --ligand describes.
#pragma once

#include <set>

#include "preparation/molecules.hpp"

namespace molrun::preparation {

// The path in a value of --ligand, after any NAME:. It is empty for a code or SMILES.
fs::path file_of_ligand(const std::string& text);

// Gives a ligand of the structure its bond orders or parameters, or else adds the one in the file, in the
// pose that it has there. `files` gets the paths of the files that it reads.
void add_given_ligand(const std::string& text, const Molecules& molecules, std::vector<Ligand>& ligands,
                      Changes& changes, std::vector<fs::path>& files);

std::multiset<std::string> elements_of(const LigandCopy& copy);

// Whether its name is one that programs give to any ligand.
bool has_placeholder_name(const SystemResidue& residue);

// A name for a molecule type, like `wanted`, that none of the ligands has.
std::string free_name(const std::string& wanted, const std::vector<Ligand>& ligands);

}  // namespace molrun::preparation
