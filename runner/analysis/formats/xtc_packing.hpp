// Packing the positions of an XTC frame. xtc_positions.cpp unpacks them, and explains the format.
#pragma once

#include <span>

#include "analysis/formats/frame_header.hpp"

namespace molrun::analysis {

std::pair<Packing, std::string> pack_positions(std::span<const Vec3> positions);

}  // namespace molrun::analysis
