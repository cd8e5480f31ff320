// The atoms of a simulation, and what holds them together. The bridge to libgromacs includes this as C++17.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/geometry.hpp"

namespace molrun::analysis {

// A set of atoms, as their indices in the system, counted from zero.
using AtomList = std::vector<std::uint32_t>;

// The name, the residue, the mass and the element of one atom.
struct Atom {
  std::string name;
  std::string residue;
  std::int32_t residue_number = 0;
  std::uint32_t residue_index = 0;  // in its molecule
  float mass = 0;                   // NaN if it is not known
  std::string element;              // its symbol; empty if it is not known, or for a virtual site
  char chain = ' ';
};

// Two atoms that stay near each other, such as the ends of a bond.
struct Link {
  std::uint32_t first = 0;
  std::uint32_t second = 0;
};

// The atoms and bonds that all molecules of one type share. A gro or pdb file does not list molecules, so all
// its atoms count as one molecule.
struct MoleculeKind {
  std::vector<Atom> atoms;
  std::vector<Link> bonds;  // these keep their length, more or less
  std::vector<Link> ties;   // anything else that keeps two atoms near each other
};

// A run of consecutive molecules of the same type.
struct MoleculeBlock {
  std::uint32_t kind = 0;  // an index into Topology::kinds
  std::uint32_t count = 0;
};

// The atoms that a selection's text stands for.
struct TopologySelection {
  AtomList atoms;
  bool is_dynamic = false;  // it depends on the positions, and `atoms` are all that it can ever have
};

// A simulated system: its molecules, its starting positions and its box.
struct Topology {
  std::vector<MoleculeKind> kinds;
  std::vector<MoleculeBlock> blocks;
  std::vector<Vec3> positions;
  Box box;
  std::string periodicity;                    // as in an mdp file: xyz, xy, no or screw
  std::vector<TopologySelection> selections;  // one for each in the TopologyQuery
  bool has_molecules = true;                  // false for a gro or pdb file
};

// For a selection that depends on positions where that cannot be, or that is of centres.
inline constexpr const char* not_fixed_hint =
    "write the atoms to an index file with 'gmx select -s FILE -select ... -on index.ndx', and give that "
    "with -n";

// Visits each molecule with its kind and the index of its first atom.
template <typename Visit>
void for_each_molecule(const Topology& topology, const Visit& visit) {
  std::uint32_t first = 0;
  for (const MoleculeBlock& block : topology.blocks) {
    const MoleculeKind& kind = topology.kinds.at(block.kind);
    for (std::uint32_t i = 0; i < block.count; ++i) {
      visit(kind, first);
      first += static_cast<std::uint32_t>(kind.atoms.size());
    }
  }
}

}  // namespace molrun::analysis
