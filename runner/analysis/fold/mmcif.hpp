// gemmi's reader of mmCIF, by itself because it is compiled as C++17.
#pragma once

#include <gemmi/model.hpp>

#include <map>

namespace molrun::analysis {

// `parents` gets the standard residue from which each modified one derives, by name.
gemmi::Structure parse_mmcif(const std::string& text, std::map<std::string, std::string>* parents = nullptr);

// The same for a prediction. If all its B-factors are equal, as in those of early Boltz, they are replaced by
// the pLDDTs of ModelCIF's table.
gemmi::Structure parse_predicted_mmcif(const std::string& text);

}  // namespace molrun::analysis
