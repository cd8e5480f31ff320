// Changing a target as the options or a sample sheet say: mutations, ranges, copies and ligands.
#pragma once

#include <map>
#include <set>

#include "workloads/fold/input/input_target.hpp"

namespace molrun::workloads {

// The names of those options.
inline const Strings edit_names{"mutate", "range", "copies", "ligand"};

// The text of each option that is given, by its name. Each is a list.
using Edits = std::map<std::string, std::string>;

// The items in the text of one of those options.
Strings items_of_edit(const std::string& name, const std::string& text);

// The B of B:W3A; empty if the item names no chain.
std::string chain_named_in(const std::string& item);

// The names by which an edit may mean the target's FASTA records, apart from the ids of chains.
std::set<std::string> record_names(const InputTarget& target);

// Copies are made first, so that a mutation or a range can be for one of them. Residues are numbered as in
// the file, whatever the range. Mutations and ranges go into the target's name. The path of a ligand's file
// starts at `folder`.
void apply_edits(InputTarget& target, const Edits& edits, const fs::path& folder = {});

// Goes back to the name that the user gave the target, if that tells of the edits: "K48R" need not become
// "K48R_K48R".
void keep_name_if_it_tells_all(InputTarget& target, const std::string& name);

}  // namespace molrun::workloads
