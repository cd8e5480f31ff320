// The byte format in which molrun-gromacs, the helper program that links libgromacs, sends a topology to
// molrun. The two are built together, so values are copied as they lie in memory.
#pragma once

#include <cstring>
#include <optional>
#include <string_view>
#include <type_traits>

#include "analysis/trajectory/topology.hpp"

namespace molrun::analysis::wire {

// With this exit code, the bridge's output is a message, a zero byte and a hint.
inline constexpr int refused = 2;

// The .tpr file is of a later release than the library.
inline constexpr int too_new = 3;

// Cached topologies are stored in this format too, so any change to it needs a new number.
inline constexpr int format = 2;

// The first byte from `molrun-gromacs select`, unless it refuses.
inline constexpr char ready = 0;

// What `molrun-gromacs select` is sent ahead of each frame's positions. For each of its selections it answers
// with the number of atoms, and their indices.
struct FrameStart {
  Box box;
  std::uint32_t atoms = 0;
};

// Serialises or deserialises `item`, according to whether `move(address, bytes)` sends or receives.
template <typename Move, typename Item>
void transfer(const Move& move, Item& item) {
  const auto each = [&](auto&... fields) { (transfer(move, fields), ...); };
  if constexpr (std::is_trivially_copyable_v<Item>) {
    move(&item, sizeof item);
  } else if constexpr (std::is_same_v<Item, Atom>) {
    each(item.name, item.residue, item.residue_number, item.residue_index, item.mass, item.element,
         item.chain);
  } else if constexpr (std::is_same_v<Item, TopologySelection>) {
    each(item.atoms, item.is_dynamic);
  } else if constexpr (std::is_same_v<Item, MoleculeKind>) {
    each(item.atoms, item.bonds, item.ties);
  } else if constexpr (std::is_same_v<Item, Topology>) {
    each(item.kinds, item.blocks, item.positions, item.box, item.periodicity, item.selections);
  } else {
    std::size_t size = item.size();
    each(size);
    item.resize(size);
    if constexpr (std::is_trivially_copyable_v<typename Item::value_type>) {
      if (size > 0) move(item.data(), size * sizeof item[0]);
    } else {
      for (auto& element : item) each(element);
    }
  }
}

inline std::string encode(Topology topology) {
  std::string bytes;
  transfer([&](const void* from, std::size_t size) { bytes.append(static_cast<const char*>(from), size); },
           topology);
  return bytes;
}

// Nothing unless the bytes are exactly one topology.
inline std::optional<Topology> decode(std::string_view bytes) {
  Topology topology;
  bool is_short = false;
  transfer(
      [&](void* to, std::size_t size) {
        is_short |= size > bytes.size();
        if (is_short) return;
        std::memcpy(to, bytes.data(), size);
        bytes.remove_prefix(size);
      },
      topology);
  return is_short || !bytes.empty() ? std::nullopt : std::optional(std::move(topology));
}

}  // namespace molrun::analysis::wire
