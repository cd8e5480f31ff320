// A topology that has been checked and completed, and sets of its atoms.
#pragma once

#include <span>

#include "analysis/trajectory/topology.hpp"

namespace molrun::analysis {

// Fails unless its parts fit together. Guesses missing elements, and the bonds of a gro or pdb file.
void complete(Topology& topology, bool has_bonds);

// A frame's box, without the edges along which the simulation was not periodic.
Box periodic_part(Box box, const Topology& topology);

// Residue indices count through the whole system. Molecules of a single residue, such as water, get
// consecutive residue numbers, as in gmx.
std::vector<Atom> describe_atoms(const Topology& topology, const AtomList& atoms);

// "atom 17 (CA of LYS 1)"
std::string name_atom(const Topology& topology, std::uint32_t atom);

// Fails if a mass is unknown, or if all are zero.
std::vector<float> masses_of(const Topology& topology, const AtomList& atoms);

// Copies the positions of these atoms into `some`.
inline void gather(std::span<const Vec3> all, const AtomList& atoms, std::vector<Vec3>& some) {
  some.resize(atoms.size());
  for (std::size_t i = 0; i < atoms.size(); ++i) some[i] = all[atoms[i]];
}

inline std::vector<Vec3> gathered(std::span<const Vec3> all, const AtomList& atoms) {
  std::vector<Vec3> some;
  gather(all, atoms, some);
  return some;
}

// One list after the other, unless they are the same.
inline AtomList both(AtomList first, const AtomList& second) {
  if (first != second) first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Sorted, and each once.
AtomList distinct(AtomList atoms);

// How many of the topology's first atoms a trajectory of `saved` atoms can be trusted to have. Fails if it
// cannot be of this topology.
std::size_t atoms_in_common(const Topology& topology, std::size_t saved);

}  // namespace molrun::analysis
