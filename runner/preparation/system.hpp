// The molecules of a simulation, as they are to be built from a structure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/geometry.hpp"
#include "support/text.hpp"

namespace molrun::preparation {

using analysis::Vec3;

// An atom of a structure file, or one that the file lacks and that has to be built.
struct SystemAtom {
  std::string name;
  std::string element;  // as in "Zn"
  Vec3 position;        // in angstroms
  float occupancy = 1;
  float b_factor = 0;  // or a prediction's pLDDT
  bool is_missing = false;
};

// An amino acid, nucleotide, cap, ion or ligand, or one part of a ligand that has several.
struct SystemResidue {
  std::string name;       // the wwPDB's, where the file has another program's
  std::string file_name;  // as the file has it
  std::string chain;      // the file's id
  int number = 0;
  char insertion_code = ' ';
  std::vector<SystemAtom> atoms;  // all but the hydrogens
  std::vector<SystemAtom> hydrogens;
  std::string state;  // the protonation, by Amber's name (ASH, HID and so on); empty for that of pH 7
  bool is_hetero = false;
  bool follows_ter = false;
  std::optional<std::size_t> sequence;  // its chain's place in StructureFile::sequences
};

// A protein or nucleic acid without a break. The two sides of a capped gap are two of these.
struct SystemChain {
  char letter = 'A';  // its id in the PDB file that pdb2gmx reads
  std::vector<SystemResidue> residues;
  bool is_nucleic = false;
  bool is_cyclic = false;
};

// The place of a residue in a system: the index of its chain, and its index in that chain.
struct ResiduePlace {
  std::size_t chain = 0;
  std::size_t residue = 0;
};

// Where the force field's parameters of a ligand come from.
enum class ParameterSource {
  force_field,  // one of its ions
  generated,    // GAFF2, or Li and Merz's for an ion
  given         // a ready itp file
};

// One molecule of a ligand: usually one residue, but several for an oligosaccharide or a peptide-like one.
using LigandCopy = std::vector<SystemResidue>;

// A kind of ligand, cofactor or bound ion, with all its copies.
struct Ligand {
  std::string name;  // of its molecule type in the topology
  std::vector<LigandCopy> copies;
  ParameterSource source = ParameterSource::generated;
  std::optional<int> charge;  // of one copy; a generated one's is known once its step has run
  std::string description;    // a code or SMILES, or a file's text, that gives the bond orders
  std::string format;         // of that file: sdf or mol2
  Strings atom_names;         // these four are of a given one
  std::string types_itp;
  std::string molecule_itp;
  std::string residue_name;
};

// One way in which the simulated system differs from the file, with all the places that it applies to.
struct Change {
  std::string kind;  // one word, for scripts
  std::string text;
  Strings places;
  bool is_warning = false;  // the result is probably not what the user wants
};

// The changes to a structure, in the order in which they were made.
struct Changes {
  std::vector<Change> list;

  // Changes with the same text are one entry.
  Change& add(const std::string& kind, const std::string& text, const std::string& place = "");
};

// All that is to be simulated besides the solvent, and how it differs from the structure file.
struct MolecularSystem {
  std::vector<SystemChain> chains;
  std::vector<std::pair<ResiduePlace, ResiduePlace>> disulfides;
  std::vector<Ligand> ligands;
  std::vector<SystemResidue> waters;  // crystal water that is kept
  Changes changes;

  [[nodiscard]] const SystemResidue& at(ResiduePlace place) const {
    return chains.at(place.chain).residues.at(place.residue);
  }
};

inline float distance(Vec3 a, Vec3 b) { return std::sqrt(squared(a - b)); }

// Null if the residue has no such atom, or has yet to get it.
const SystemAtom* find_atom(const SystemResidue& residue, std::string_view name);

// Infinite if either residue lacks its atom.
float distance(const SystemResidue& a, std::string_view of_a, const SystemResidue& b, std::string_view of_b);

bool is_cap(const SystemResidue& residue);
bool has_missing_atoms(const MolecularSystem& system);
int count_residues(const MolecularSystem& system);  // without caps

// "LYS 13 of chain A"
std::string label_of(const SystemResidue& residue);
std::string label_of(const LigandCopy& copy);

// The text, and the first few places or all.
std::string describe(const Change& change, bool with_all_places = false);

}  // namespace molrun::preparation
