// Boltz-2, and its YAML.
#include <algorithm>

#include "workloads/fold/engine.hpp"
#include "workloads/fold/input/engine_input.hpp"

namespace molrun::workloads {
namespace {

EngineSetup plan_boltz(const PredictionFacts& /*facts*/, const plan::WorkContext& context,
                       plan::Work& /*work*/) {
  reject_own_flags(context.args,
                   {"--out_dir", "--cache", "--output_format", "--accelerator", "--devices",
                    "--use_msa_server", "--model"},
                   "Boltz");
  const std::int64_t models = predictions_of(context.params, 5);
  // Its own kernels are for NVIDIA's GPUs alone, and need packages that most images lack.
  return {.command = with_program(
              {"boltz", "predict", "--seed", text_in(context.params, "seed"), "--diffusion_samples",
               std::to_string(models), "--no_kernels", "--write_full_pae"},
              context.params),
          .models = models};
}

Strings boltz_datasets(const std::string& /*release*/, const std::vector<const plan::Target*>& targets) {
  Strings names{"boltz2-weights", "boltz2-components"};
  const auto wants_affinity = [](const plan::Target* target) {
    return contains(target->own_input, "\"affinity\"");
  };
  if (std::ranges::any_of(targets, wants_affinity)) names.emplace_back("boltz2-affinity");
  return names;
}

plan::Entity read_boltz_polymer(JobReader& reader, const std::string& kind, Json& fields) {
  reader.expect_keys(fields, {"id", "sequence", "msa", "modifications"});
  plan::Entity polymer = JobReader::read_polymer(kind, fields);
  for (const Json& modification : fields.value("modifications", Json())) {
    JobReader::add_modification(polymer, modification.at("position"), modification.at("ccd"));
  }
  const std::string alignment = has_value(fields, "msa") ? fields.at("msa").get<std::string>() : "";
  if (alignment.ends_with(".csv")) {
    reader.tie_to_engine("msa");
    polymer.is_aligned_in_own_input = true;
  } else if (alignment == "empty") {
    polymer.is_single_sequence = true;
  } else {
    polymer.alignment = alignment;
  }
  return polymer;
}

InputTargets read_boltz_input(const Json& file, const fs::path& folder) {
  if (!file.contains("sequences") || file.contains("dialect") || file.contains("modelSeeds")) return {};
  Json job = file;
  JobReader reader("boltz", folder);
  reader.expect_keys(job, {"version", "sequences"});
  reader.locate_files(job, [](const std::string& key) { return is_one_of(key, {"msa", "cif", "pdb"}); });
  for (Json& entry : job.at("sequences")) {
    for (const auto& item : entry.items()) {
      Json& fields = item.value();
      const std::string kind = lower_case(item.key());
      if (kind == "ligand") reader.expect_keys(fields, {"id", "ccd", "smiles"});
      reader.add_chains(kind == "ligand"
                            ? reader.read_ligand(fields.value("ccd", Json()), fields.value("smiles", Json()))
                            : read_boltz_polymer(reader, kind, fields),
                        fields.at("id"));
    }
  }
  return {std::move(reader).finish("", job)};
}

}  // namespace

PredictionEngine boltz_engine() {
  return {.name = "boltz",
          .title = "Boltz-2",
          .citation = "@passaro2025",
          .weights = {.patterns = {{"boltz2_conf.ckpt"}, {"mols"}}, .datasets = boltz_datasets},
          .plan = plan_boltz,
          .read_own_input = read_boltz_input};
}

}  // namespace molrun::workloads
