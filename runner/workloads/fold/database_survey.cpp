#include "workloads/fold/database_survey.hpp"

#include <algorithm>

#include "plan/execution_environment.hpp"

namespace molrun::workloads {
namespace {

// As its fetch_databases.sh leaves them, from release 3.0.1 on.
const Strings alphafold3_files{"bfd-first_non_consensus_sequences.fasta",
                               "mgy_clusters_2022_05.fa",
                               "uniprot_all_2021_04.fa",
                               "uniref90_2022_05.fa",
                               "nt_rna_2023_02_23_clust_seq_id_90_cov_80_rep_seq.fasta",
                               "rfam_14_9_clust_seq_id_90_cov_80_rep_seq.fasta",
                               "rnacentral_active_seq_id_90_cov_80_linclust.fasta",
                               "pdb_seqres_2022_09_28.fasta",
                               "mmcif_files"};

std::string site_folder(const plan::Request& request, const std::string& name) {
  return request.site.datasets.contains(name) ? request.site.datasets.at(name).string() : "";
}

// Where the site's storage is not mounted, as when planning from elsewhere, it is the folder that would be
// used.
std::string where_sought(const std::string& wanted, const std::string& root, const std::string& usual) {
  if (wanted.starts_with('/')) return wanted;
  if (root.empty() || is_present(root)) return root;
  return !wanted.empty() ? root + "/" + wanted : usual.empty() ? root : usual;
}

// A database is a set of files with one prefix. Its parts, such as NAME_seq and NAME_h, are databases too.
Databases find_mmseqs_databases(const fs::path& folder) {
  Databases found;
  for (const fs::path& file : matching_files(folder, "*_h.dbtype")) {
    const std::string name = replace_all(file.filename(), "_h.dbtype", "");
    const bool is_environmental = contains(name, "envdb");
    if (name.ends_with("_seq") || name.starts_with("pdb") ||
        (found.contains("uniref") && !is_environmental && !name.starts_with("uniref"))) {
      continue;
    }
    Database database = inspect_database(folder, name + ".index");
    database.path = folder / name;
    database.identity += inspect_database(folder, name + "_mapping").identity;  // its species
    for (const fs::path& part : matching_files(folder, name + "*")) {
      std::ranges::copy(inspect_database(folder, part.filename()).mounts,
                        std::back_inserter(database.mounts));
    }
    found[is_environmental ? "environmental" : "uniref"] = database;
  }
  return found.contains("uniref") ? found : Databases{};
}

bool is_padded_for_gpus(const Database& database) {
  const std::string type = read_if_readable(database.path.string() + ".dbtype").value_or("");
  return type.size() == 4 && (static_cast<unsigned char>(type[2]) & 8U) != 0;
}

}  // namespace

bool DatabaseSurvey::has_full_databases() const {
  const auto has_them = [](const DatabaseFolder& folder) {
    return defect_of(choose_databases(folder, Strings{"bfd", "uniref30"})).empty();
  };
  return std::ranges::any_of(folders, has_them) || (folders.empty() && downloads && has_them(*downloads));
}

void pin_databases(plan::Request& request) {
  // Jobs, and a later resume, start in other folders.
  for (const std::string name : {"databases", "msa_cache", "weights", "templates"}) {
    if (!request.params.contains(name)) continue;
    std::string& text = request.params[name];
    const bool names_sites_folder = name == "databases" && request.site.datasets.contains("alphafold") &&
                                    !contains(text, "/") && (text.starts_with("data.") || !is_present(text));
    if (names_sites_folder || (name == "templates" && lower_case(text) == "none")) continue;
    const char separator = name == "templates" ? ',' : ':';
    Strings paths = is_one_of(name, {"databases", "templates"}) ? split(text, separator) : Strings{text};
    for (std::string& path : paths) path = absolute_path(path);
    text = join(paths, {&separator, 1});
  }
  const std::vector<fs::path> folders =
      find_databases(variable(request.params, "databases"), request.site.datasets);
  if (!folders.empty() && find_named(request.sweep, "databases") == nullptr) {
    request.found_folders["databases"] = folders;
  }
}

DatabaseSurvey survey_databases(const plan::Request& request, const plan::World& world,
                                const std::string& own_dataset) {
  const std::string wanted = variable(request.params, "databases");
  DatabaseSurvey survey{.where_sought = where_sought(wanted, site_folder(request, "alphafold"),
                                                     site_folder(request, "alphafold-default"))};
  const auto pinned = request.found_folders.find("databases");
  std::vector<fs::path> paths =
      pinned != request.found_folders.end() ? pinned->second : find_databases(wanted, request.site.datasets);
  if (wanted.empty()) {
    paths.insert(paths.begin(), site_folder(request, own_dataset));
    paths.insert(paths.end(), {site_folder(request, "alphafold3"), site_folder(request, "mmseqs2")});
    survey.downloads =
        inspect_downloads(world.catalog, request.site.datasets, plan::stores_of(request, world.environment));
  }
  for (const fs::path& path : paths) {
    if (!is_present(path)) continue;
    const fs::path real = fs::weakly_canonical(path);
    if (std::ranges::count(survey.folders, real, &DatabaseFolder::path) > 0) continue;
    if (Databases mmseqs = find_mmseqs_databases(real); !mmseqs.empty()) {
      if (survey.mmseqs.empty()) {
        survey.mmseqs = std::move(mmseqs);
        survey.is_mmseqs_padded = is_padded_for_gpus(survey.mmseqs.at("uniref"));
      }
      if (!is_present(real / "uniref90") && !is_present(real / "params")) continue;
    }
    survey.folders.push_back(inspect_databases(path));
    if (survey.of_alphafold3.empty() && is_present(real / "uniref90_2022_05.fa")) {
      for (const std::string& name : alphafold3_files) {
        survey.of_alphafold3[name] = inspect_database(real, name);
      }
    }
  }
  if (survey.folders.empty() && !survey.where_sought.empty()) {
    survey.sought = inspect_databases(survey.where_sought);
  }
  return survey;
}

Problem no_databases(const DatabaseSurvey& survey, const std::string& other_fixes) {
  return {"AlphaFold's databases are not " +
              (survey.where_sought.empty() ? "on this machine" : "in " + survey.where_sought),
          "name their folder with --databases, or as the dataset 'alphafold' in the site's profile" +
              other_fixes};
}

void ask_for_downloads(const Databases& databases, plan::Work& work) {
  for (const auto& [role, database] : databases) {
    if (!database.defect.empty()) work.downloads.push_back(database.dataset);
  }
}

}  // namespace molrun::workloads
