// The table that gmx energy writes.
#pragma once

#include "analysis/formats/edr.hpp"

namespace molrun::analysis {

// As read_edr. A last line that ends in the middle of a number counts as cut short.
EdrSummary read_energy_xvg(const fs::path& file,
                           const std::function<void(double time, std::span<const double>)>& visit);

}  // namespace molrun::analysis
