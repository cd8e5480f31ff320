// Reference values for the published benchmark systems.
#pragma once

#include "plan/facts.hpp"
#include "report/document.hpp"

namespace molrun::workloads {

// A published benchmark such as benchMEM: how to recognise it, its starting energy, and the speeds that
// others have measured.
struct KnownSystem {
  std::string name;
  int atoms = 0;                       // 0 if any number will do
  std::uint64_t bytes = 0;             // if not 0, the file is recognised by this size, not by its name
  std::optional<double> start_energy;  // potential, in kJ/mol
  std::vector<Strings> published;      // rows of ns/day, hardware and source
};

// The benchmark that this .tpr file is, if any.
std::optional<KnownSystem> recognise(const plan::Input& tpr, int atoms);

}  // namespace molrun::workloads
