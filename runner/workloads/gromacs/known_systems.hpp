// The published benchmarks: how they start, and how fast others have run them.
#pragma once

#include "plan/facts.hpp"
#include "report/document.hpp"

namespace molrun {

struct KnownSystem {
  std::string name;
  int atoms = 0;                       // 0 if any number will do
  std::uint64_t bytes = 0;             // for one whose file has another name
  std::optional<double> start_energy;  // potential, in kJ/mol
  std::vector<Strings> published;      // ns/day, on what, and the source
};

std::optional<KnownSystem> recognise(const Input& tpr, int atoms);

}  // namespace molrun
