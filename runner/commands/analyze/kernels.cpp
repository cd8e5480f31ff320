#include "commands/analyze/kernels.hpp"

#include "analysis/kernels/known_answers.hpp"
#include "support/json.hpp"

namespace molrun::commands {

Analysis kernels_analysis() {
  return [](analysis::Backend& backend, const plan::World& /*world*/) {
    analysis::require_known_answers(backend.for_distances(0));  // so small a job gets a GPU only on demand
    return AnalysisOutput{{.document = {.title = "Kernels", .headline = "all known answers are right"}},
                          dump({{"device", backend.describe()}})};
  };
}

}  // namespace molrun::commands
