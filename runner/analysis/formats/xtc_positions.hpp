// Unpacking the positions of an XTC frame. libgromacs does it a byte at a time, and always to the end.
#pragma once

#include <span>

#include "analysis/formats/frame_header.hpp"

namespace molrun::analysis {

// Atoms come in runs, and bounds are checked once a run. So there has to be this much room after the bytes,
// and after the positions that are wanted.
inline constexpr std::size_t spare_xtc_bytes = 128;
inline constexpr std::size_t spare_xtc_atoms = 10;

// Unpacks the first `wanted` atoms. `bytes` may be only the start of the frame's; if too few, this returns
// false.
bool unpack_positions(const FrameHeader& frame, std::string_view bytes, std::size_t wanted, Vec3* positions);

}  // namespace molrun::analysis
