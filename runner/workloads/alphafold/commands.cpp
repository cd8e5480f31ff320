#include "workloads/alphafold/commands.hpp"

#include <fmt/core.h>

#include <set>

#include "support/hash.hpp"
#include "support/json.hpp"
#include "workloads/alphafold/targets.hpp"

namespace molrun::workloads {
namespace {

// As AlphaFold's runners have them, in every release.
const Strings jackhmmer{"jackhmmer", "--noali", "--F1",   "0.0005", "--F2",   "5e-05", "--F3",
                        "5e-07",     "--incE",  "0.0001", "-E",     "0.0001", "-N",    "1"};
const Strings hhblits{"hhblits", "-n",           "3",      "-e",       "0.001",  "-maxseq",
                      "1000000", "-realign_max", "100000", "-maxfilt", "100000", "-min_prefilter_hits",
                      "1000"};

struct MsaSearch {
  std::string file;
  const Strings& command;
  Strings roles;
  int most_sequences = 0;  // all of them
};

// The slowest first.
std::vector<MsaSearch> searches_for(const Prediction& prediction) {
  const AlphaFoldRelease& release = prediction.release;
  std::vector<MsaSearch> searches;
  if (prediction.presets.is_reduced) {
    searches.push_back({"small_bfd_hits.sto", jackhmmer, {"small_bfd"}});
  } else {
    searches.push_back({release.has_uniref30() ? "bfd_uniref_hits.a3m" : "bfd_uniclust_hits.a3m",
                        hhblits,
                        {"bfd", "uniref30"}});
  }
  searches.push_back({"mgnify_hits.sto", jackhmmer, {"mgnify"}, release.truncates_alignments() ? 501 : 0});
  if (alignment_folders(prediction).size() > 1) {
    searches.push_back({"uniprot_hits.sto", jackhmmer, {"uniprot"}});
  }
  searches.push_back(
      {"uniref90_hits.sto", jackhmmer, {"uniref90"}, release.truncates_alignments() ? 10000 : 0});
  return searches;
}

}  // namespace

std::string fasta_of(const Prediction& prediction) {
  std::string text;
  for (std::size_t i = 0; i < prediction.chains.size(); ++i) {
    text += fmt::format(">{}\n{}\n", chain_letters.at(i), prediction.chains[i]);
  }
  return text;
}

std::map<char, fs::path> alignment_folders(const Prediction& prediction) {
  std::map<char, fs::path> folders;
  std::set<std::string_view> seen;
  for (std::size_t i = 0; i < prediction.chains.size(); ++i) {
    if (!seen.insert(prediction.chains[i]).second) continue;
    fs::path& folder = folders[chain_letters.at(i)] = alignments_folder;
    if (prediction.presets.is_multimer()) folder /= chain_letters.substr(i, 1);
  }
  return folders;
}

std::string searches_of(const Prediction& prediction) {
  Json all = Json::array();
  for (const MsaSearch& search : searches_for(prediction)) {
    Strings paths;
    Strings settings = search.command;
    settings.push_back(std::to_string(search.most_sequences));
    for (const std::string& role : search.roles) {
      paths.push_back(prediction.databases.at(role).path);
      settings.push_back(prediction.databases.at(role).identity);
    }
    for (const auto& [letter, folder] : alignment_folders(prediction)) {
      const std::string& sequence = prediction.chains.at(chain_letters.find(letter));
      all.push_back({{"sequence", sequence},
                     {"command", search.command},
                     {"databases", paths},
                     {"most_sequences", search.most_sequences},
                     {"key", digest_of({sequence, digest_of(settings)})},
                     {"output", (folder / search.file).string()}});
    }
  }
  return dump(all);
}

Strings flags_of(const Prediction& prediction) {
  const auto& release = prediction.release;
  Strings flags;
  const auto add = [&](std::string_view name, const auto& value) {
    flags.push_back(fmt::format("--{}={}", name, value));
  };
  add("fasta_paths", fasta_file);
  add("output_dir", ".");
  add("model_preset", prediction.presets.model);
  add("db_preset", prediction.presets.is_reduced ? "reduced_dbs" : "full_dbs");
  add("use_precomputed_msas", true);
  add("max_template_date", prediction.template_date);
  add("random_seed", prediction.seed);
  if (prediction.presets.is_multimer() && release.repeats_predictions()) {
    add("num_multimer_predictions_per_model", prediction.per_model);
  }
  if (release.can_relax_best()) {
    add("models_to_relax", prediction.relax);
  } else if (release.can_skip_relaxation()) {
    add("run_relax", prediction.relax != "none");
  }
  if (release.can_skip_relaxation()) add("use_gpu_relax", prediction.relaxes_on_gpu);
  add("data_dir", prediction.data_folder.string());
  const std::map<std::string, std::string> odd_names{
      {"mmcif", "template_mmcif_dir"},
      {"obsolete", "obsolete_pdbs_path"},
      {"uniref30", release.has_uniref30() ? "uniref30_database_path" : "uniclust30_database_path"}};
  for (const auto& [role, database] : prediction.databases) {
    if (role != "params") {
      add(odd_names.contains(role) ? odd_names.at(role) : role + "_database_path", database.path.string());
    }
  }
  return flags;
}

}  // namespace molrun::workloads
