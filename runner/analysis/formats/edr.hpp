// The energy files of GROMACS 4.5 and later. libgromacs does not offer its own reader.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "support/files.hpp"

namespace molrun::analysis {

// One quantity in an energy file, such as Potential in kJ/mol.
struct EdrTerm {
  std::string name;
  std::string unit;
};

// What an energy file holds, besides its frames.
struct EdrSummary {
  std::vector<EdrTerm> terms;
  bool is_cut_short = false;
};

bool starts_an_edr_file(std::string_view bytes);

// Visits each whole frame that has energies, with a value for each term.
EdrSummary read_edr(const fs::path& file,
                    const std::function<void(double time, std::span<const double>)>& visit);

}  // namespace molrun::analysis
