// Secondary structure by DSSP (Kabsch and Sander, Biopolymers 22, 2577), with the choices of gmx dssp.
#pragma once

#include <span>

#include "analysis/kernels/kernels.hpp"
#include "analysis/trajectory/backbone.hpp"

namespace molrun::analysis {

// A letter for each residue, with an = between two that are not bonded.
std::string secondary_structure(std::span<const BackboneAtoms> backbone, std::span<const Vec3> positions,
                                const Box& box, Kernels& kernels);

}  // namespace molrun::analysis
