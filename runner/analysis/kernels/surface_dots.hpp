// The dots by which an atom's accessible surface is measured.
#pragma once

#include <array>

#include "analysis/geometry.hpp"
#include "analysis/kernels/patch.hpp"

namespace molrun::analysis {

// Unit vectors to the corners of an icosahedron and to the middles of its faces. gmx sasa has the same by
// default, turned the same way.
const std::array<Vec3, dots_on_a_sphere>& surface_dots();

}  // namespace molrun::analysis
