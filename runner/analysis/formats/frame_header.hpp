// Parsing the header of a frame in an XTC or TRR trajectory file.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "analysis/geometry.hpp"

namespace molrun::analysis {

// How an XTC frame's positions are compressed: they are rounded to whole numbers, and packed into as few bits
// as their ranges need.
struct Packing {
  float precision = 0;  // steps in a nanometre
  std::array<std::int32_t, 3> lowest{};
  std::array<std::int32_t, 3> highest{};
  std::int32_t small_bits = 0;  // of the first atom that is stored as an offset from its neighbour
};

// The time, the box and the layout of one frame of a trajectory file.
struct FrameHeader {
  static constexpr std::size_t most_bytes = 256;
  static constexpr std::uint64_t most_bytes_an_atom = 13;  // when packed

  std::size_t atoms = 0;
  std::int32_t step = 0;
  double time = 0;  // in ps
  Box box;
  std::uint64_t real_size = 4;  // of positions that are not packed
  std::optional<Packing> packing;
  std::uint64_t positions_at = 0;     // from the start of the frame
  std::uint64_t positions_bytes = 0;  // none in a frame of velocities or forces alone
  std::uint64_t bytes = 0;
};

inline constexpr std::int32_t trr_magic = 1993;
inline constexpr std::int32_t xtc_magic = 1995;

bool starts_a_frame(std::string_view bytes);

// Gives nothing if the bytes end before the header does. `bytes` may go on past it.
std::optional<FrameHeader> parse_frame_header(std::string_view bytes);

[[noreturn]] void fail_as_damaged(const std::string& sign);

}  // namespace molrun::analysis
