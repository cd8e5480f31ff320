// How a structure is to be prepared.
#pragma once

#include <optional>

#include "preparation/force_field.hpp"

namespace molrun::preparation {

// What to do where residues are missing within a chain.
enum class GapTreatment { by_length, fill, cap };

// The user's choices for preparing a structure; the parameters of gromacs-prepare.
struct PreparationOptions {
  ForceField force_field = load_force_field("amber99sb-ildn");
  std::string assembly;
  Strings chains;     // empty for all
  Strings keep;       // these two have names of residues, or CHAIN:NUMBER
  Strings leave_out;  // and this one may have "all"
  Strings ligands;    // codes, SMILES or paths, each with an optional NAME: in front
  GapTreatment gaps = GapTreatment::by_length;
  std::optional<double> ph;
  std::optional<double> trim;  // the pLDDT below which the ends of a predicted model are cut off
};

}  // namespace molrun::preparation
