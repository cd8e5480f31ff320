// The energy terms of a simulation over time, from its edr files or from the table that gmx energy writes.
#pragma once

#include <cmath>

#include "analysis/series_summary.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::analysis {

// One quantity of a simulation over time, such as Potential or Temperature.
struct EnergyTerm {
  std::string name;
  std::string unit;  // empty if it is not known
  SeriesSummary summary;
};

// The energy terms of a simulation over time.
struct Energies {
  std::size_t frames = 0;
  Interval times;  // ps
  std::vector<EnergyTerm> terms;
  Strings warnings;
};

// The files are the parts of one run, in any order. Only the frames in `times` are taken, and each time once.
Energies read_energies(const std::vector<fs::path>& files, Interval times = {-HUGE_VAL, HUGE_VAL});

}  // namespace molrun::analysis
