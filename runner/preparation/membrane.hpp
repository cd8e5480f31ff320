// Recognising a membrane protein by its shape, since an entry's keywords often do not say so, or say it
// wrongly.
#pragma once

#include "preparation/molecules.hpp"

namespace molrun::preparation {

// Whether a belt of its surface, as thick as a membrane's core, is almost all hydrophobic.
bool is_membrane_protein(const std::vector<Polymer>& polymers);

}  // namespace molrun::preparation
