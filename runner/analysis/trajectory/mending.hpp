// Making molecules whole where the periodic box has cut them.
#pragma once

#include <span>

#include "analysis/trajectory/topology.hpp"

namespace molrun {

enum class Mending {
  none,
  molecules,  // each by itself, with its first atom left where it is, as the gmx tools do
  complexes,  // and those that touch in the topology's structure are kept side by side
};

// It follows the links from the first atom of each molecule to the atoms that are wanted, and no others.
class Mender {
 public:
  // `contacts` join molecules, the most trusted first.
  Mender(const Topology& topology, const AtomList& wanted, Mending mending,
         const std::vector<Link>& contacts);

  // How many atoms, from the first, a frame has to have.
  [[nodiscard]] std::size_t reach() const { return reach_; }

  // Fails if a bond is far too long, which is what a damaged frame, or another system's, looks like.
  void mend(std::span<Vec3> positions, const Box& box) const;

  // Whether molecules in contact, each of them whole, lie on opposite sides of the box.
  [[nodiscard]] bool is_scattered(std::span<const Vec3> positions, const Box& box) const;

 private:
  struct Move {
    std::uint32_t atom;
    std::uint32_t anchor;
    float most_squared;  // of their distance
  };

  const Topology& topology_;
  std::vector<Move> moves_;  // an anchor is in its place before any atom moves to it
  std::vector<Link> watched_;
  std::size_t reach_ = 0;
};

// For each atom of the system, the first one of its molecule. Only molecules with one of `atoms` are looked
// at, and all other atoms stand alone.
AtomList molecules_around(const Topology& topology, const AtomList& atoms);

// The fewest contacts that join the molecules of these atoms in the topology's structure, the closest first.
// There are none among more than `most_molecules`.
std::vector<Link> contacts_among(const Topology& topology, const AtomList& atoms, std::size_t most_molecules);

}  // namespace molrun
