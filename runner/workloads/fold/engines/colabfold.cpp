// ColabFold, which runs AlphaFold 2's models, and has an image for newer GPUs.
#include "workloads/fold/engine.hpp"
#include "workloads/fold/engines/alphafold_options.hpp"

namespace molrun::workloads {
namespace {

EngineSetup plan_colabfold(const PredictionFacts& facts, const plan::WorkContext& context,
                           plan::Work& /*work*/) {
  reject_own_flags(context.args,
                   {"--data", "--model-type", "--custom-template-path", "--zip", "--jobname-prefix",
                    "--msa-only", "--af3-json", "--host-url"},
                   "ColabFold");
  const AlphaFoldOptions options = read_alphafold_options(context);
  const std::int64_t models = 5 * options.per_model;
  const std::string type = options.model == "multimer"      ? "alphafold2_multimer_v3"
                           : options.model == "monomer_ptm" ? "alphafold2_ptm"
                                                            : "alphafold2";
  EngineSetup setup{.command = with_program(
                        {"colabfold_batch", "--model-type", type, "--random-seed",
                         text_in(context.params, "seed"), "--num-seeds", std::to_string(options.per_model)},
                        context.params),
                    .models = models};
  if (options.model == "monomer_casp14") append(setup.command, {"--num-ensemble", "8"});
  if (options.relax != "none") {
    append(setup.command, {"--amber", "--num-relax", options.relax == "best" ? "1" : std::to_string(models)});
    if (facts.gpu == host::Vendor::nvidia) setup.command.emplace_back("--use-gpu-relax");
  }
  // As the Pawsey centre runs its image.
  if (facts.gpu == host::Vendor::amd) {
    setup.env = {{"TF_FORCE_UNIFIED_MEMORY", "0"},
                 {"XLA_PYTHON_CLIENT_ALLOCATOR", "platform"},
                 {"XLA_PYTHON_CLIENT_MEM_FRACTION", "0.95"},
                 {"XLA_FLAGS", "--xla_gpu_enable_command_buffer= --xla_gpu_autotune_level=0"}};
  }
  return setup;
}

}  // namespace

PredictionEngine colabfold_engine() {
  return {.name = "colabfold",
          .title = "ColabFold",
          .citation = "@mirdita2022; @jumper2021",
          .model_extension = ".pdb",
          .folds_only_proteins = true,
          .weights = {.patterns = {{"params/params_model_*.npz", "params_model_*.npz"}},
                      .datasets =
                          [](const std::string& /*release*/,
                             const std::vector<const plan::Target*>& /*targets*/) {
                            return Strings{"alphafold-params-v3"};
                          },
                      .are_alphafolds = true},
          .plan = plan_colabfold};
}

}  // namespace molrun::workloads
