// Naming programs with their versions, for a methods paragraph.
#pragma once

#include "plan/facts.hpp"

namespace molrun::workloads {

// "GROMACS 2026.3", from a step's metric gromacs_version; or the name alone, if no step has told.
inline std::string with_version(const std::string& program, const plan::Results& results) {
  for (const auto& [step, metrics] : results) {
    const std::string version = text_in(metrics, lower_case(program) + "_version");
    if (!version.empty()) return join({program, version}, " ");
  }
  return program;
}

}  // namespace molrun::workloads
