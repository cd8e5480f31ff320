#include "analysis/fold/mmcif.hpp"

#include <gemmi/cif.hpp>
#include <gemmi/mmcif.hpp>

namespace molrun::analysis {

gemmi::Structure parse_mmcif(const std::string& text) {
  return gemmi::make_structure(gemmi::cif::read_memory(text.data(), text.size(), "line"));
}

}  // namespace molrun::analysis
