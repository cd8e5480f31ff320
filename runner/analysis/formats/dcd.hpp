// The DCD trajectories of CHARMM, NAMD and OpenMM: Fortran's records in either byte order, in angstroms.
#pragma once

#include <span>

#include "analysis/formats/frame_header.hpp"

namespace molrun::analysis {

// What the start of a DCD file says of its frames, which are all alike.
struct DcdLayout {
  static constexpr std::size_t most_header_bytes = 1U << 16U;

  bool is_big_endian = false;
  bool has_box = false;
  bool has_times = true;  // or else the frames are counted from zero
  std::uint64_t header_bytes = 0;
  std::uint64_t atoms = 0;
  std::int64_t first_step = 0;
  std::int64_t steps_a_frame = 1;
  double timestep = 1;  // in ps

  [[nodiscard]] std::uint64_t axis_bytes() const { return 4 * atoms + 8; }
};

bool starts_a_dcd_file(std::string_view bytes);
DcdLayout parse_dcd_header(std::string_view bytes);

// `index` counts from zero. Gives nothing if the bytes end before the frame's box does.
std::optional<FrameHeader> parse_dcd_frame(const DcdLayout& layout, std::size_t index,
                                           std::string_view bytes);

// Reads one coordinate of each position from the start of its record.
void parse_dcd_axis(const DcdLayout& layout, std::string_view record, std::span<Vec3> positions,
                    float Vec3::*axis);

// These two write in this machine's byte order. The header's length does not depend on its arguments.
std::string dcd_header(const DcdLayout& layout, std::size_t frames);
void append_dcd_frame(std::string& bytes, const Box& box, std::span<const Vec3> positions);

}  // namespace molrun::analysis
