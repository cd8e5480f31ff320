// The options of AlphaFold 2's models, which ColabFold runs too.
#pragma once

#include <algorithm>

#include "plan/workload.hpp"
#include "workloads/fold/alphafold_release.hpp"

namespace molrun::workloads {

inline bool has_unknown_residue(const plan::Target& target) {
  return std::ranges::any_of(target.entities,
                             [](const plan::Entity& entity) { return contains(entity.sequence, "X"); });
}

struct AlphaFoldOptions {
  std::string model;           // see Presets
  std::int64_t per_model = 1;  // predictions by each of the five
  std::string relax;           // best, all or none
};

AlphaFoldOptions read_alphafold_options(const plan::WorkContext& context);

}  // namespace molrun::workloads
