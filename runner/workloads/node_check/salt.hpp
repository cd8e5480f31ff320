// GROMACS's known answer: the energy of a crystal of rock salt, which follows from a lattice sum.
#pragma once

#include "analysis/formats/mdlog.hpp"

namespace molrun::workloads {

// The potential energy of recipes/node-check/salt.top in kJ/mol. It is no program's result: for each of the
// 2,048 ion pairs, it is Madelung's constant times e²/(4πε₀ · 0.282 nm), plus the shifted Lennard-Jones terms
// within 1 nm. A unit test does that sum.
inline constexpr double salt_energy = -1'620'857.5;

// As a fraction of that energy. docs/node-check.md gives the errors of sound builds.
inline constexpr double salt_tolerance = 5e-4;

// Fails unless the simulation started at that energy, and conserved its total energy. The first tests the
// energies, and the second the forces. Returns both errors as metrics.
Values require_salt_energy(const analysis::MdLog& log);

}  // namespace molrun::workloads
