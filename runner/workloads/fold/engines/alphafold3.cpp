// AlphaFold 3, and its JSON in its own dialect and in its server's.
#include <algorithm>
#include <set>

#include "support/console.hpp"
#include "workloads/fold/engine.hpp"
#include "workloads/fold/input/engine_input.hpp"
#include "workloads/fold/input/ligand.hpp"

namespace molrun::workloads {
namespace {

// The data pipeline would multiply the seeds, and the prediction then refuse to do so again.
Strings without_seeds(const Strings& args) {
  Strings kept;
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (split(args[i], '=').front() != "--num_seeds") kept.push_back(args[i]);
    if (args[i] == "--num_seeds") ++i;
  }
  return kept;
}

// It looks for templates and for the alignments of RNA. The proteins' alignments are given to it.
void add_data_pipeline(const PredictionFacts& facts, const plan::WorkContext& context, plan::Work& work,
                       EngineSetup& setup) {
  const auto has_use_for_it = [&](const plan::Target& target) {
    return std::ranges::any_of(target.entities, [&](const plan::Entity& entity) {
      return entity.kind == plan::EntityKind::rna ||
             (is_protein(entity) && facts.searches_templates && !entity.is_single_sequence);
    });
  };
  if (!context.targets.empty() && std::ranges::none_of(context.targets, has_use_for_it)) return;
  const Databases& databases = facts.search.databases.of_alphafold3;
  if (databases.empty()) {
    work.notes.emplace_back(
        "without AlphaFold 3's own databases, no templates are sought, and RNA has no alignment");
    return;
  }
  if (const std::string defect = defect_of(databases); !defect.empty()) {
    work.problems.push_back({defect, "AlphaFold 3's fetch_databases.sh gets all its databases"});
  }
  const std::string cpus =
      std::to_string(std::clamp(context.cpus / 4, 1, 8));  // it runs four searches at once
  setup.data_pipeline = {setup.command.front(),
                         "--db_dir=" + databases.begin()->second.mounts.front().string(),
                         "--jackhmmer_n_cpu=" + cpus, "--nhmmer_n_cpu=" + cpus};
  if (const std::string date = text_in(context.params, "max_template_date");
      !is_one_of(date, {"", any_template_date})) {
    setup.data_pipeline.push_back("--max_template_date=" + date);
  }
  append(setup.data_pipeline, without_seeds(context.args));
  add_mounts(databases, setup.data_pipeline_mounts);
}

EngineSetup plan_alphafold3(const PredictionFacts& facts, const plan::WorkContext& context,
                            plan::Work& work) {
  reject_own_flags(context.args,
                   {"--json_path", "--input_dir", "--output_dir", "--compress_large_output_files"},
                   "AlphaFold 3");
  EngineSetup setup{.command = with_program({"run_alphafold.py"}, context.params),
                    .models = predictions_of(context.params, 5),
                    .best_model = "prediction_model.cif"};
  // The script is sought there first, and then where DeepMind's own image has it.
  if (setup.command.front() == "/app/alphafold3/run_alphafold.py") setup.command.front() = "run_alphafold.py";
  add_data_pipeline(facts, context, work, setup);
  // Triton's attention needs NVIDIA's GPUs, or the patches that the catalog's image has.
  const bool has_triton =
      facts.gpu == host::Vendor::nvidia || (facts.gpu && facts.image.name == "alphafold3");
  setup.command.push_back(std::string("--flash_attention_implementation=") + (has_triton ? "triton" : "xla"));
  if (context.params.contains("predictions")) {
    setup.command.push_back("--num_diffusion_samples=" + std::to_string(setup.models));
  }
  return setup;
}

plan::Entity read_alphafold3_polymer(JobReader& reader, const std::string& kind, Json& fields) {
  plan::Entity polymer = JobReader::read_polymer(kind, fields);
  for (const Json& modification : fields.value("modifications", Json())) {
    JobReader::add_modification(polymer,
                                modification.at(is_protein(polymer) ? "ptmPosition" : "basePosition"),
                                modification.at(is_protein(polymer) ? "ptmType" : "modificationType"));
  }
  const auto has_any = [&](const Strings& keys) {
    return std::ranges::any_of(keys, [&](const std::string& key) { return has_value(fields, key); });
  };
  if (!is_protein(polymer)) {
    if (has_any({"unpairedMsaPath"})) reader.tie_to_engine("unpairedMsaPath");
  } else if (has_any({"unpairedMsa", "pairedMsa", "pairedMsaPath"})) {
    polymer.is_aligned_in_own_input = true;
  } else if (has_any({"unpairedMsaPath"})) {
    polymer.alignment = fields.at("unpairedMsaPath").get<std::string>();
  } else {
    polymer.is_single_sequence = fields.value("unpairedMsa", Json()) == Json("");
  }
  return polymer;
}

InputTarget read_alphafold3_job(Json job, const fs::path& folder) {
  JobReader reader("alphafold3", folder);
  reader.expect_keys(job, {"name", "modelSeeds", "sequences", "dialect", "version"});
  reader.locate_files(job, [](const std::string& key) { return key.ends_with("Path"); });
  for (Json& entry : job.at("sequences")) {
    for (const auto& item : entry.items()) {
      Json& fields = item.value();
      reader.expect_keys(fields, item.key() == "ligand" ? Strings{"id", "ccdCodes", "smiles", "description"}
                                                        : Strings{"id", "sequence", "modifications",
                                                                  "description", "unpairedMsaPath"});
      reader.add_chains(item.key() == "ligand" ? reader.read_ligand(fields.value("ccdCodes", Json()),
                                                                    fields.value("smiles", Json()))
                                               : read_alphafold3_polymer(reader, item.key(), fields),
                        fields.at("id"));
    }
  }
  return std::move(reader).finish(job.value("name", ""), job);
}

// A job in the server's dialect is not passed on as it is, so any other key would be lost.
void require_server_keys(const Json& object, const Strings& known) {
  for (const auto& entry : object.items()) {
    if (is_one_of(entry.key(), known) || !has_value(object, entry.key())) continue;
    fail(Fault::usage,
         "molrun cannot take '" + printable(entry.key()) + "' in the AlphaFold Server's dialect",
         "here it takes " + join(known, ", ") + "; for more, write the job in the dialect alphafold3");
  }
}

plan::Entity read_server_molecule(JobReader& reader, const std::string& kind, Json& fields,
                                  std::set<std::string>& warnings) {
  if (is_one_of(kind, {"ligand", "ion"})) {
    require_server_keys(fields, {kind, "count", "description"});
    return ligand_by_code(fields.at(kind).get<std::string>());
  }
  Strings known{"sequence", "count", "modifications", "description"};
  if (kind == "protein") append(known, {"useStructureTemplate", "maxTemplateDate", "unpairedMsaPath"});
  require_server_keys(fields, known);
  if (has_value(fields, "maxTemplateDate")) {
    warnings.insert("the job's 'maxTemplateDate' is not used; --max-template-date sets it for all chains");
  }
  if (fields.value("useStructureTemplate", Json()) == false) {
    warnings.insert(
        "the job's 'useStructureTemplate' is not used; --templates none turns templates off for all chains");
  }
  return read_alphafold3_polymer(reader, kind, fields);
}

// All that AlphaFold 3 itself takes from such a job is in a target, but for the seeds.
InputTarget read_server_job(Json job, const fs::path& folder, std::set<std::string>& warnings) {
  JobReader reader("alphafold3", folder);
  require_server_keys(job, {"name", "modelSeeds", "sequences", "dialect", "version"});
  for (Json& entry : job.at("sequences")) {
    for (const auto& item : entry.items()) {
      Json& fields = item.value();
      const std::string kind = replace_all(replace_all(item.key(), "Chain", ""), "Sequence", "");
      const plan::Entity molecule = read_server_molecule(reader, kind, fields, warnings);
      reader.add_chains(
          molecule, Strings(static_cast<std::size_t>(read_copies(fields.value("count", Json(1)).dump()))));
    }
  }
  Json seeds;
  for (const Json& seed : job.value("modelSeeds", Json())) {
    seeds["modelSeeds"].push_back(seed.is_string() ? Json::parse(seed.get<std::string>()) : seed);
  }
  return std::move(reader).finish(job.value("name", ""), seeds);
}

InputTargets read_alphafold3_input(const Json& file, const fs::path& folder) {
  InputTargets targets;
  std::set<std::string> warnings;
  for (const Json& job : file.is_array() ? file : Json::array({file})) {
    if (!job.contains("sequences")) return {};
    const bool is_of_server =
        job.value("dialect", file.is_array() ? "alphafoldserver" : "") == "alphafoldserver";
    targets.push_back(is_of_server ? read_server_job(job, folder, warnings)
                                   : read_alphafold3_job(job, folder));
  }
  for (const std::string& warning : warnings) warn(warning);
  return targets;
}

}  // namespace

PredictionEngine alphafold3_engine() {
  return {.name = "alphafold3",
          .title = "AlphaFold 3",
          .citation = "@abramson2024",
          .own_databases = "alphafold3",
          .weights = {.patterns = {{"af3.bin.zst", "*.bin", "*.bin.zst", "*.bin.zst.[0-9]*"}},
                      .datasets =
                          [](const std::string& /*release*/,
                             const std::vector<const plan::Target*>& /*targets*/) {
                            return Strings{"alphafold3-weights"};
                          }},
          .plan = plan_alphafold3,
          .read_own_input = read_alphafold3_input};
}

}  // namespace molrun::workloads
