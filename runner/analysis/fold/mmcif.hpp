// gemmi's reader of mmCIF, by itself because it is compiled as C++17.
#pragma once

#include <gemmi/model.hpp>

namespace molrun::analysis {

gemmi::Structure parse_mmcif(const std::string& text);

}  // namespace molrun::analysis
