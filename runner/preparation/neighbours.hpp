// Finding the atoms near a point, in time that does not grow with the structure.
#pragma once

#include <unordered_map>

#include "preparation/system.hpp"

namespace molrun::preparation {

// A spatial index of items that have a position. It finds those within a fixed distance of a point.
template <typename Item>
class Neighbours {
 public:
  explicit Neighbours(float reach) : reach_(reach) {}

  void add(Vec3 position, Item item) { cells_[cell_of(position, 0)].emplace_back(position, std::move(item)); }

  // Calls `visit` with each item and its distance.
  template <typename Visit>
  void for_each_near(Vec3 position, const Visit& visit) const {
    for (int shift = -13; shift <= 13; ++shift) {
      const auto cell = cells_.find(cell_of(position, shift));
      if (cell == cells_.end()) continue;
      for (const auto& [other, item] : cell->second) {
        if (const float length = distance(position, other); length <= reach_) visit(item, length);
      }
    }
  }

 private:
  // `shift` numbers the 27 cells around the position's own, which is 0.
  [[nodiscard]] std::int64_t cell_of(Vec3 position, int shift) const {
    std::int64_t key = 0;
    shift += 13;
    for (const float value : {position.x, position.y, position.z}) {
      key = key * 1'000'003 + std::lround(value / reach_) + shift % 3;
      shift /= 3;
    }
    return key;
  }

  float reach_;
  std::unordered_map<std::int64_t, std::vector<std::pair<Vec3, Item>>> cells_;
};

// An atom together with its residue, and the index of the chain or molecule that holds both.
struct PlacedAtom {
  const SystemAtom* atom;
  const SystemResidue* residue;
  std::size_t molecule;
};

inline void add_atoms(Neighbours<PlacedAtom>& index, const std::vector<SystemResidue>& residues,
                      std::size_t molecule) {
  for (const SystemResidue& residue : residues) {
    for (const SystemAtom& atom : residue.atoms) {
      if (!atom.is_missing) index.add(atom.position, {&atom, &residue, molecule});
    }
  }
}

// Calls `visit` with each of the molecule's atoms, an indexed atom near it, and their distance.
template <typename Visit>
void for_each_contact(const std::vector<SystemResidue>& molecule, const Neighbours<PlacedAtom>& index,
                      const Visit& visit) {
  for (const SystemResidue& residue : molecule) {
    for (const SystemAtom& atom : residue.atoms) {
      index.for_each_near(atom.position, [&](const PlacedAtom& other, float length) {
        visit(PlacedAtom{&atom, &residue, 0}, other, length);
      });
    }
  }
}

// "SG of CYS 145 of chain A"
inline std::string label_of(const PlacedAtom& placed) {
  return printable(placed.atom->name) + " of " + label_of(*placed.residue);
}

}  // namespace molrun::preparation
