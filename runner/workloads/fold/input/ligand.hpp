// A ligand to fold with, from its code, its SMILES or its file.
#pragma once

#include "plan/target.hpp"

namespace molrun::workloads {

// Whether the text has the form of a SMILES. Its chemistry is left to the engine.
bool is_smiles(std::string_view text);

plan::Entity ligand_by_code(std::string_view code);
plan::Entity ligand_by_smiles(std::string_view smiles);

// Any of the three. It asks where the text could be a code or a SMILES, as CO can. A relative path starts at
// `folder`.
plan::Entity read_ligand(const std::string& text, const fs::path& folder = {});

}  // namespace molrun::workloads
