// The bonds between residues that only the coordinates show.
#pragma once

#include "preparation/molecules.hpp"

namespace molrun::preparation {

// Adds to the file's bonds those of lactams, thioethers and the like. Fails if two chains lie in one place.
void find_cross_links(const std::vector<Polymer>& polymers, StructureFile& file);

}  // namespace molrun::preparation
