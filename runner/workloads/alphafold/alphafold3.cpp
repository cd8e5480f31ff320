#include <algorithm>

#include "plan/task.hpp"
#include "workloads/alphafold/alphafold.hpp"
#include "workloads/alphafold/alphafold3_input.hpp"
#include "workloads/alphafold/commands.hpp"
#include "workloads/alphafold/reading.hpp"
#include "workloads/alphafold/targets.hpp"

namespace molrun::workloads {
namespace {

// As its fetch_databases.sh leaves them, from release 3.0.1 on.
const Strings database_files{"bfd-first_non_consensus_sequences.fasta",
                             "mgy_clusters_2022_05.fa",
                             "uniprot_all_2021_04.fa",
                             "uniref90_2022_05.fa",
                             "nt_rna_2023_02_23_clust_seq_id_90_cov_80_rep_seq.fasta",
                             "rfam_14_9_clust_seq_id_90_cov_80_rep_seq.fasta",
                             "rnacentral_active_seq_id_90_cov_80_linclust.fasta",
                             "pdb_seqres_2022_09_28.fasta",
                             "mmcif_files"};

// The folder of the databases or the weights, what steps have to mount for it, and what it lacks.
struct DataFolder {
  fs::path folder;
  std::vector<catalog::Mount> mounts;
  std::vector<Problem> problems;
};

// That of the parameter, or else the site's.
DataFolder find_data_folder(const plan::Request& request, const std::string& param,
                            const std::string& dataset) {
  DataFolder data{request.site.datasets.contains(dataset) ? request.site.datasets.at(dataset) : fs::path()};
  if (request.params.contains(param)) data.folder = request.params.at(param);
  if (data.folder.empty()) {
    data.problems.push_back({"AlphaFold 3's " + param + " are not known here",
                             "name their folder with --" + param + ", or as the dataset '" + dataset +
                                 "' in the site's profile"});
    return data;
  }
  data.folder =
      fs::weakly_canonical(fs::is_regular_file(data.folder) ? data.folder.parent_path() : data.folder);
  data.mounts.push_back({data.folder, data.folder, true});
  return data;
}

void require_in(DataFolder& data, const Strings& names, const std::string& hint) {
  for (const std::string& name : names) {
    if (!data.problems.empty()) return;
    const Database database = inspect_database(data.folder, name);
    if (!database.defect.empty()) data.problems.push_back({database.defect, hint});
    for (const fs::path& path : database.beyond) data.mounts.push_back({path, path, true});
  }
}

Strings weight_files(const fs::path& folder) {
  Strings names;
  std::error_code absent;
  for (const fs::path& file : fs::directory_iterator(folder, absent)) {
    if (Pattern(R"(\.bin(\.zst)?(\.\d+)?$)", Pattern::Use::match).matches(file.string())) {
      names.push_back(file.filename());
    }
  }
  return names.empty() ? Strings{"af3.bin.zst"} : names;
}

// The searches would multiply the seeds, and the prediction then refuse to do so again.
Strings without_seeds(const Strings& args) {
  Strings kept;
  for (std::size_t i = 0; i < args.size(); ++i) {
    const std::string flag = split(args[i], '=').front();
    if (is_one_of(flag, {"--json_path", "--input_dir", "--output_dir", "--compress_large_output_files"})) {
      fail(Fault::usage, "molrun has to settle AlphaFold 3's " + flag + " itself", "leave it out");
    }
    if (flag != "--num_seeds") kept.push_back(args[i]);
    if (args[i] == "--num_seeds") ++i;
  }
  return kept;
}

void plan_alphafold3(const DataFolder& databases, const DataFolder& weights, bool has_nvidia,
                     const plan::WorkContext& context, plan::Work& work) {
  const auto param = [&](const std::string& name) { return needed_in(context.params, name); };
  const AlphaFold3Input input =
      alphafold3_input(context.target, prediction_folder, std::stoll(param("seed")));
  // The user's own flags come last, and so count.
  const auto step_of = [&](const std::string& name, const std::string& summary, int gpus,
                           const Strings& flags, const DataFolder& data) {
    plan::Step step{.name = name,
                    .summary = summary,
                    .command = {{param("python"), "-B",
                                 plan::recipe_folder(context.facts.folder) / "python/alphafold_start.py",
                                 gpus > 0 ? "gpu" : "cpu"}},
                    .inputs = {catalog::placeholder::recipe_dir},
                    .gpus = gpus,
                    .mounts = data.mounts};
    append(step.command.argv, flags);
    append(step.command.argv, name == "search" ? without_seeds(context.args) : context.args);
    work.problems.insert(work.problems.end(), data.problems.begin(), data.problems.end());
    return step;
  };

  const fs::path searched = fs::path(alignments_folder) / prediction_folder;
  const std::string cpus =
      std::to_string(std::clamp(context.cpus / 4, 1, 8));  // it runs four searches at once
  plan::Step search =
      step_of("search", "Search for alignments and templates", 0,
              {searched, param("program"), "--norun_inference", "--json_path=input.json",
               std::string("--output_dir=") + alignments_folder, "--db_dir=" + databases.folder.string(),
               "--jackhmmer_n_cpu=" + cpus, "--nhmmer_n_cpu=" + cpus},
              databases);
  search.cpus = context.cpus;
  search.files = {{"input.json", input.json}};
  search.outputs = {searched / "prediction_data.json"};
  for (const fs::path& file : input.files) search.mounts.push_back({file, file, true});

  plan::Step predict =
      step_of("predict", "Predict the structure", std::min(context.gpus, 1),
              {prediction_folder, param("program"), "--norun_data_pipeline",
               "--json_path=" + search.outputs.front().string(), "--output_dir=.",
               "--model_dir=" + weights.folder.string(),
               std::string("--flash_attention_implementation=") + (has_nvidia ? "triton" : "xla")},
              weights);
  predict.needs = {search.name};
  predict.outputs = {prediction_folder};

  plan::Step scores{.name = "scores",
                    .summary = "Rank the models, and score them",
                    .command = {{"fold", prediction_folder}},
                    .needs = {predict.name}};
  plan::make_analysis(scores);
  work.steps.insert(work.steps.end(), {search, predict, scores});
  if (const plan::Results& results = context.facts.results; results.contains(scores.name)) {
    add_reading(results.at(scores.name), std::nullopt, fs::path(prediction_folder) / "prediction_model.cif",
                work);
  }
}

plan::InspectedWorkload inspect_alphafold3(const plan::Task& task, const plan::World& /*world*/) {
  DataFolder databases = find_data_folder(task.request, "databases", "alphafold3");
  DataFolder weights = find_data_folder(task.request, "weights", "alphafold3-weights");
  require_in(databases, database_files,
             "AlphaFold 3's fetch_databases.sh gets them all; those of AlphaFold 2 will not do");
  require_in(
      weights, weight_files(weights.folder),
      "get the weights from Google DeepMind, under its terms of use; name their folder with --weights");
  plan::InspectedWorkload found;
  if (task.request.gpus == 0 && !contains(join(task.request.args, " "), "--jax_backend")) {
    found.warnings.emplace_back(
        "without a GPU, AlphaFold 3 needs release 3.0.4 or later, and: -- --jax_backend=cpu");
  }
  const auto& gpus = task.execution.lease_request.candidates;
  found.plan = std::bind_front(plan_alphafold3, databases, weights,
                               !gpus.empty() && gpus.front().vendor == host::Vendor::nvidia);
  return found;
}

void read_alphafold3_operands(const Strings& operands, plan::Request& request) {
  for (const char* name : {"databases", "weights"}) {
    if (request.params.contains(name)) request.params[name] = absolute_path(request.params[name]);
  }
  const bool is_json = std::ranges::any_of(
      operands, [](const std::string& file) { return lower_case(file).ends_with(".json"); });
  give_targets(is_json ? read_alphafold3_jobs(operands) : read_targets(operands, request), request);
}

}  // namespace

plan::WorkloadKind alphafold3_workload() {
  return {.inspect = inspect_alphafold3,
          .takes_args = true,
          .operands = "FASTA|JSON...",
          .read_operands = read_alphafold3_operands};
}

}  // namespace molrun::workloads
