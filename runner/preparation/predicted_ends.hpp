// The ends of a predicted model that the prediction could not place.
#pragma once

#include "preparation/molecules.hpp"

namespace molrun::preparation {

// If the structure is a prediction, it cuts off the ends whose pLDDT is below `trim`, or else warns of long
// ones below 50.
void check_predicted_ends(std::vector<Polymer>& polymers, const StructureFile& file,
                          std::optional<double> trim, Changes& changes);

}  // namespace molrun::preparation
