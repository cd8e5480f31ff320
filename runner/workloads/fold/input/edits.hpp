// Changing a target as the options or a sample sheet say: mutations, ranges, copies and ligands.
#pragma once

#include <map>

#include "workloads/fold/input/input_target.hpp"

namespace molrun::workloads {

// The names of those options.
inline const Strings edit_names{"mutate", "range", "copies", "ligand"};

// The text of each option that is given, by its name. Each is a list.
using Edits = std::map<std::string, std::string>;

// Residues are numbered as in the file, whatever the range. Mutations and ranges go into the target's name.
// The path of a ligand's file starts at `folder`.
void apply_edits(InputTarget& target, const Edits& edits, const fs::path& folder = {});

}  // namespace molrun::workloads
