// Reading a structure from a PDB, mmCIF or gro file.
#pragma once

#include <map>

#include "preparation/system.hpp"
#include "support/files.hpp"

namespace molrun::preparation {

inline constexpr std::size_t most_atoms = 2'000'000;  // of a model or an assembly

// An atom as an SSBOND or LINK record names it.
struct AtomAddress {
  std::string chain;
  int number = 0;
  char insertion_code = ' ';
  std::string atom;
};

// A disulfide or other covalent bond that a structure file lists.
struct RecordedBond {
  AtomAddress from;
  AtomAddress to;
  bool is_disulfide = false;
};

// The first model of a structure file, with one location for each atom, and what its header says.
struct StructureFile {
  std::vector<SystemResidue> residues;         // in the file's order
  std::vector<Strings> sequences;              // of the chains, with the residues that were not resolved
  std::map<std::string, std::string> parents;  // of modified residues, by name
  std::vector<RecordedBond> bonds;
  bool is_experimental = false;
  bool is_predicted = false;  // by its header
};

// A text file as editors save it, gzipped or not. The result has no byte-order mark, and only newlines.
std::string read_text(const fs::path& file);

// With the name of an `assembly`, it has that in place of the file's coordinates.
StructureFile read_structure_file(const fs::path& file, const std::string& assembly, Changes& changes);

}  // namespace molrun::preparation
