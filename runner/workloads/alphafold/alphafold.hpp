// AlphaFold 2 and 3, each with its searches apart from its inference.
#pragma once

#include "plan/workload.hpp"

namespace molrun::workloads {

// A parameter or a metric, which a recipe of the user's own might lack.
inline std::string needed_in(const Values& values, const std::string& name) {
  if (values.contains(name)) return to_text(values.at(name));
  fail(Fault::usage, "the workload needs '" + name + "' from its recipe", "see: molrun show alphafold");
}

}  // namespace molrun::workloads
