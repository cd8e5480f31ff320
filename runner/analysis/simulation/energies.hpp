// The table that gmx energy writes.
#pragma once

#include <optional>
#include <vector>

#include "support/files.hpp"

namespace molrun::analysis {

// One quantity of a simulation over time, such as Potential or Temperature, with its mean.
struct EnergyTerm {
  std::string name;
  std::vector<double> values;
  double mean = 0;
  std::optional<double> error;  // of the mean, from the means of five blocks; none for too few frames
};

// The energy terms of a simulation over time.
struct Energies {
  std::vector<double> times;  // ps
  std::vector<EnergyTerm> terms;
};

Energies read_energies(const fs::path& xvg);

}  // namespace molrun::analysis
