#include "workloads/fold/engines/alphafold_options.hpp"

#include <fmt/core.h>

#include "workloads/fold/engine.hpp"

namespace molrun::workloads {

AlphaFoldOptions read_alphafold_options(const plan::WorkContext& context) {
  const std::int64_t chains = context.targets.empty() ? 0 : plan::count_chains(context.targets.front());
  AlphaFoldOptions options{.model = text_in(context.params, "model_preset"),
                           .relax = text_in(context.params, "relax")};
  if (is_one_of(options.model, {"", "auto"})) options.model = chains > 1 ? "multimer" : "monomer_ptm";
  if (chains > 1 && options.model != "multimer") {
    fail(Fault::usage,
         fmt::format("--model-preset {} takes one chain, and {} has {}", options.model,
                     context.targets.front().name, chains),
         "leave the option out for a complex, or add --each to predict each record by itself");
  }
  if (options.model == "multimer") options.per_model = predictions_of(context.params, 1);
  if (options.relax.empty() || std::ranges::any_of(context.targets, has_unknown_residue)) {
    options.relax = "none";
  }
  return options;
}

}  // namespace molrun::workloads
