// How a topology gets from the bridge to molrun. The two are built together, so it goes as it lies in memory.
#pragma once

#include <type_traits>

#include "analysis/trajectory/topology.hpp"

namespace molrun::wire {

// With this exit code, the bridge's output is a message, a zero byte and a hint.
inline constexpr int refused = 2;

// `move(address, bytes)` either sends or receives, and the rest is the same both ways.
template <typename Move, typename Item>
void transfer(const Move& move, Item& item) {
  const auto each = [&](auto&... fields) { (transfer(move, fields), ...); };
  if constexpr (std::is_trivially_copyable_v<Item>) {
    move(&item, sizeof item);
  } else if constexpr (std::is_same_v<Item, Atom>) {
    each(item.name, item.residue, item.residue_number, item.residue_index, item.mass);
  } else if constexpr (std::is_same_v<Item, MoleculeKind>) {
    each(item.atoms, item.bonds, item.ties);
  } else if constexpr (std::is_same_v<Item, Topology>) {
    each(item.kinds, item.blocks, item.positions, item.box, item.periodicity, item.selections);
  } else {
    std::size_t size = item.size();
    each(size);
    item.resize(size);
    for (auto& element : item) each(element);
  }
}

}  // namespace molrun::wire
