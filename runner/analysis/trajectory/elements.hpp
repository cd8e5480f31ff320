// Which element an atom is, where its file does not say, and what follows from that.
#pragma once

#include <span>

#include "analysis/trajectory/topology.hpp"

namespace molrun::analysis {

// Empty for a number that is no element's.
std::string element_symbol(int atomic_number);

// Gives each atom its element, from its name if need be. Unless the file `has_masses`, they have been guessed
// from the names, and are corrected to the elements'.
void complete_elements(std::span<Atom> atoms, bool has_masses);

// In nm. For the elements of biomolecules these are Bondi's, as in gmx.
float van_der_waals_radius(const std::string& element);

}  // namespace molrun::analysis
