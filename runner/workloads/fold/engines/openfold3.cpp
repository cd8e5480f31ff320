// OpenFold3, and its queries in JSON.
#include <fmt/core.h>

#include "support/console.hpp"
#include "workloads/fold/engine.hpp"
#include "workloads/fold/input/engine_input.hpp"

namespace molrun::workloads {
namespace {

EngineSetup plan_openfold3(const PredictionFacts& facts, const plan::WorkContext& context,
                           plan::Work& /*work*/) {
  reject_own_flags(context.args,
                   {"--query-json", "--query_json", "--output-dir", "--output_dir", "--use-msa-server",
                    "--use_msa_server"},
                   "OpenFold3");
  const std::int64_t models = predictions_of(context.params, 5);
  EngineSetup setup{.command = with_program({"run_openfold", "predict", "--use-msa-server", "false",
                                             "--num-diffusion-samples", std::to_string(models)},
                                            context.params),
                    .models = models};
  if (facts.gpu == host::Vendor::amd) {
    setup.env = {{"TORCH_BLAS_PREFER_HIPBLASLT", "0"}};  // as its manual advises
  }
  return setup;
}

Strings openfold3_datasets(const std::string& release, const std::vector<const plan::Target*>& /*targets*/) {
  const bool is_preview = !release.empty() && parse_version(release) < Version{0, 5};
  return {is_preview ? "openfold3-weights-preview2" : "openfold3-weights"};
}

plan::Entity read_openfold3_chain(JobReader& reader, Json& chain) {
  reader.expect_keys(chain, {"molecule_type", "chain_ids", "description", "sequence",
                             "non_canonical_residues", "smiles", "ccd_codes"});
  const std::string kind = lower_case(chain.at("molecule_type").get<std::string>());
  if (kind == "ligand") {
    return reader.read_ligand(chain.value("ccd_codes", Json()), chain.value("smiles", Json()));
  }
  plan::Entity polymer = JobReader::read_polymer(kind, chain);
  const Json residues = chain.value("non_canonical_residues", Json());
  for (const auto& residue : residues.items()) {
    JobReader::add_modification(polymer, residue.key(), residue.value());
  }
  polymer.is_aligned_in_own_input =
      has_value(chain, "main_msa_file_paths") || has_value(chain, "paired_msa_file_paths");
  return polymer;
}

InputTargets read_openfold3_input(const Json& file, const fs::path& folder) {
  if (!file.contains("queries")) return {};
  for (const auto& item : file.items()) {
    if (item.key() == "queries" || !has_value(file, item.key())) continue;
    warn(fmt::format("'{}' beside the queries is not used{}", printable(item.key()),
                     item.key() == "seeds" ? "; give --seed N, or --sweep seed=1,2,3" : ""));
  }
  InputTargets targets;
  for (const auto& item : file.at("queries").items()) {
    Json query = item.value();
    JobReader reader("openfold3", folder);
    reader.expect_keys(query, {"chains", "query_name", "use_msas", "use_paired_msas", "use_main_msas"});
    for (const char* key : {"use_paired_msas", "use_main_msas"}) {
      if (!query.value(key, true) && query.value("use_msas", true)) reader.tie_to_engine(key);
    }
    reader.locate_files(
        query, [](const std::string& key) { return key.ends_with("_path") || key.ends_with("_paths"); });
    for (Json& chain : query.at("chains")) {
      plan::Entity molecule = read_openfold3_chain(reader, chain);
      molecule.is_single_sequence = is_protein(molecule) && !query.value("use_msas", true);
      reader.add_chains(molecule, chain.at("chain_ids"));
    }
    targets.push_back(std::move(reader).finish(item.key(), query));
  }
  return targets;
}

}  // namespace

PredictionEngine openfold3_engine() {
  return {.name = "openfold3",
          .title = "OpenFold3",
          .citation = "@openfold3; @abramson2024",
          .weights = {.patterns = {{"of3*.pt", "*.pt"}}, .datasets = openfold3_datasets},
          .plan = plan_openfold3,
          .read_own_input = read_openfold3_input};
}

}  // namespace molrun::workloads
