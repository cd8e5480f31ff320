// Making molecules whole where the periodic box has cut them.
#pragma once

#include <span>

#include "analysis/trajectory/topology.hpp"

namespace molrun::analysis {

// How to undo the splitting of molecules across the boundaries of the periodic box.
enum class Unwrapping {
  none,
  molecules,  // each molecule by itself, with its first atom left where it is, as the gmx tools do
  complexes,  // also, the molecules that are not solvent stay together
  all,        // also the solvent's stay beside those that they touch in the topology's structure
};

// Makes molecules whole where the periodic boundary has split them, frame by frame. It moves only the atoms
// on the paths of bonds from each molecule's first atom to the wanted atoms.
class Unwrapper {
 public:
  // `contacts` join molecules, the most trusted first.
  Unwrapper(const Topology& topology, const AtomList& wanted, Unwrapping unwrapping,
            const std::vector<Link>& contacts);

  // How many atoms, from the first, a frame has to have.
  [[nodiscard]] std::size_t atoms_needed() const { return atoms_needed_; }

  // Fails if a bond is far too long, which is what a damaged frame, or another system's, looks like.
  void make_whole(std::span<Vec3> positions, const Box& box) const;

  // Whether molecules in contact, each of them whole, lie on opposite sides of the box.
  [[nodiscard]] bool is_split(std::span<const Vec3> positions, const Box& box) const;

 private:
  // One step of unwrapping: `atom` goes to its periodic image nearest to `anchor`.
  struct Move {
    std::uint32_t atom;
    std::uint32_t anchor;
    float most_squared;  // the largest plausible distance between the two, squared
  };

  const Topology& topology_;
  std::vector<Move> moves_;    // an anchor is in its place before any atom moves to it
  std::vector<Link> watched_;  // the contacts that is_split() checks
  std::size_t atoms_needed_ = 0;
};

// For each atom of the system, the first atom of its molecule. Only molecules with one of `atoms` are looked
// at, and all other atoms stand alone. Molecules that are `joined` count as one.
AtomList molecules_around(const Topology& topology, const AtomList& atoms,
                          const std::vector<Link>& joined = {});

// The fewest contacts that join the molecules of these atoms in the topology's structure: those between the
// largest molecules first, and then the closest. A molecule whose atoms are marked in `is_leaf` gets at most
// one contact, to one that is not, so that nothing follows it if it leaves.
std::vector<Link> contacts_among(const Topology& topology, const AtomList& atoms,
                                 const std::vector<char>& is_leaf = {});

}  // namespace molrun::analysis
