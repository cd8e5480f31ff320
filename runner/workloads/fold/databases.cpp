#include "workloads/fold/databases.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "support/hash.hpp"

namespace molrun::workloads {
namespace {

struct Role {
  std::string name;
  fs::path usual;       // where AlphaFold's own scripts put it
  Strings others;       // patterns for its other names; those without a folder are AlphaFold 3's
  Strings endings{""};  // of its files
};

std::vector<Role> roles() {
  const Strings hh{"_a3m.ffdata",  "_a3m.ffindex",  "_hhm.ffdata",
                   "_hhm.ffindex", "_cs219.ffdata", "_cs219.ffindex"};
  std::vector<Role> all{
      {"uniref90", "uniref90/uniref90.fasta", {"uniref90_2*.fa"}},
      {"mgnify", "mgnify/mgy_clusters_2022_05.fa", {"mgnify/mgy_clusters*.fa", "mgy_clusters*.fa"}},
      {"small_bfd",
       "small_bfd/bfd-first_non_consensus_sequences.fasta",
       {"bfd-first_non_consensus_sequences.fasta"}},
      {"bfd", "bfd/bfd_metaclust_clu_complete_id30_c90_final_seq.sorted_opt", {}, hh},
      {"uniref30", "uniref30/UniRef30_2021_03", {"uniclust30/*", "uniclust30/*/*", "uniref30/*"}, hh},
      {"uniprot", "uniprot/uniprot.fasta", {"uniprot_all_*.fa"}},
      {"pdb70", "pdb70/pdb70", {}, hh},
      {"pdb_seqres", "pdb_seqres/pdb_seqres.txt"},
      {"mmcif", "pdb_mmcif/mmcif_files"},
      {"obsolete", "pdb_mmcif/obsolete.dat"}};
  for (const std::string suffix : {"", "_ptm", "_multimer", "_multimer_v2", "_multimer_v3"}) {
    Role& role = all.emplace_back(Role{"params" + suffix, "params/params_model_", {}, {}});
    for (int model = 1; model <= 5; ++model) role.endings.push_back(fmt::format("{}{}.npz", model, suffix));
  }
  return all;
}

// A link that is bound shows what it leads to, so only the first step out of the folder counts.
void follow_links(const fs::path& file, const fs::path& folder, std::vector<fs::path>& beyond,
                  int depth = 0) {
  fs::path place = folder;
  for (const fs::path& name : file.lexically_relative(folder)) {
    std::error_code no_link;
    const fs::path target = (place / fs::read_symlink(place / name, no_link)).lexically_normal();
    place = no_link ? place / name : target;
    if (no_link || depth > 8) continue;
    if (is_within(place, folder)) {
      follow_links(place, folder, beyond, depth + 1);
    } else if (std::ranges::count(beyond, place) == 0) {
      beyond.push_back(place);
    }
  }
}

Database inspect(const fs::path& path, const Role& role, const fs::path& folder) {
  Database database{.path = path, .mounts = {folder}};
  Strings marks;
  for (const std::string& ending : role.endings) {
    const fs::path file = path.string() + ending;
    struct stat status {};
    const bool is_there = ::stat(file.c_str(), &status) == 0;
    const bool is_denied = is_there ? ::access(file.c_str(), R_OK) != 0 : errno == EACCES;
    // Not every entry of an HH-suite database has a profile.
    const bool is_hollow =
        status.st_size == 0 && S_ISREG(status.st_mode) && !contains(ending, "hhm") && role.name != "obsolete";
    std::error_code unreadable;
    if (!is_there || is_denied || is_hollow || (S_ISDIR(status.st_mode) && fs::is_empty(file, unreadable))) {
      database.defect = file.string() + (is_denied  ? " may not be read"
                                         : is_there ? " is empty"
                                                    : " is missing");
      return database;
    }
    marks.push_back(fmt::format("{} {} {}", file.filename().string(), status.st_size, status.st_mtime));
    follow_links(file, folder, database.mounts);
  }
  database.identity = digest_of(marks);
  return database;
}

// data.1 to data.N, the highest first; or else the folder itself.
std::vector<fs::path> versions_in(const fs::path& root) {
  std::map<std::int64_t, fs::path, std::greater<>> numbered;
  std::error_code absent;
  for (const fs::path& entry : fs::directory_iterator(root, absent)) {
    const auto number = parse_integer(replace_all(entry.extension(), ".", ""));
    if (entry.stem() == "data" && number) numbered[*number] = entry;
  }
  std::vector<fs::path> versions;
  versions.reserve(numbered.size());
  for (const auto& [number, path] : numbered) versions.push_back(path);
  if (versions.empty() && !absent) versions.push_back(root);
  return versions;
}

}  // namespace

std::vector<fs::path> matching_files(const fs::path& folder, const std::string& pattern) {
  return matching_paths(replace_all(replace_all(replace_all(folder, "[", "[[]"), "*", "[*]"), "?", "[?]") +
                        "/" + pattern);
}

Database inspect_database(const fs::path& folder, const fs::path& name) {
  return inspect(folder / name, {}, folder);
}

DatabaseFolder inspect_databases(const fs::path& path) {
  DatabaseFolder folder{path.filename(), fs::weakly_canonical(path)};
  for (const Role& role : roles()) {
    std::set<std::string> found;
    for (const std::string& pattern : role.others) {
      for (const std::string& ending : role.endings) {
        for (const std::string file : matching_files(folder.path, pattern + ending)) {
          found.insert(file.substr(0, file.size() - ending.size()));
        }
      }
    }
    if (found.empty() || is_present(folder.path / role.usual)) found.insert(folder.path / role.usual);
    for (const std::string& one : found) folder.by_role[role.name].push_back(inspect(one, role, folder.path));
  }
  return folder;
}

DatabaseFolder inspect_downloads(const catalog::Catalog& catalog, const store::SiteDatasets& of_site,
                                 const store::StorePaths& stores) {
  // Every edition of the parameters has the same ones for monomers.
  const std::map<std::string, Strings> editions{{"params", {"params-v1", "params-v2", "params-v3"}},
                                                {"params_ptm", {"params-v1", "params-v2", "params-v3"}},
                                                {"params_multimer", {"params-v1"}},
                                                {"params_multimer_v2", {"params-v2"}},
                                                {"params_multimer_v3", {"params-v3"}}};
  DatabaseFolder downloads{.name = "downloads"};
  for (const Role& role : roles()) {
    for (const std::string& name :
         editions.contains(role.name) ? editions.at(role.name) : Strings{replace_all(role.name, "_", "-")}) {
      const catalog::Dataset dataset = catalog.dataset("alphafold-" + name);
      const fs::path folder =
          store::find_dataset(dataset, of_site, stores).value_or(store::dataset_destination(dataset, stores));
      Database& database =
          downloads.by_role[role.name].emplace_back(inspect(folder / role.usual, role, folder));
      database.dataset = dataset.name;
    }
  }
  return downloads;
}

std::vector<fs::path> find_databases(const std::string& wanted,
                                     const std::map<std::string, fs::path>& of_site) {
  const auto site_path = [&](const char* name) {
    return of_site.contains(name) ? of_site.at(name) : fs::path();
  };
  std::vector<fs::path> paths;
  for (const std::string& root :
       wanted.starts_with('/') ? split(wanted, ':') : Strings{site_path("alphafold")}) {
    if (root.starts_with('/')) std::ranges::copy(versions_in(root), std::back_inserter(paths));
  }
  if (wanted.empty()) {
    const fs::path usual = site_path("alphafold-default");
    std::erase(paths, usual);
    if (is_present(usual)) paths.insert(paths.begin(), usual);
  } else if (!wanted.starts_with('/') && !paths.empty()) {
    Strings names;
    for (const fs::path& path : paths) names.push_back(path.filename());
    if (!is_one_of(wanted, names)) {
      fail(Fault::usage, "--databases: there is no folder '" + wanted + "'", suggest(wanted, names));
    }
    std::erase_if(paths, [&](const fs::path& path) { return path.filename() != wanted; });
  }
  return paths;
}

Databases choose_databases(const DatabaseFolder& folder, const Presets& presets,
                           const AlphaFoldRelease& release) {
  const std::string params = presets.is_multimer()            ? release.multimer_suffix()
                             : presets.model == "monomer_ptm" ? "_ptm"
                                                              : "";
  Strings needed{"params" + params, "uniref90", "mgnify", "mmcif", "obsolete"};
  append(needed, presets.is_reduced ? Strings{"small_bfd"} : Strings{"bfd", "uniref30"});
  append(needed, presets.is_multimer() ? Strings{"uniprot", "pdb_seqres"} : Strings{"pdb70"});
  return choose_databases(folder, needed, release.has_uniref30());
}

Databases choose_databases(const DatabaseFolder& folder, const Strings& roles, bool prefers_newest) {
  Databases chosen;
  for (const std::string& role : roles) {
    // Any release can search any edition. Where there are several, each gets the nearest to its own.
    std::vector<Database> editions = folder.by_role.at(role);
    if (prefers_newest) std::ranges::reverse(editions);
    const auto whole = std::ranges::find(editions, "", &Database::defect);
    chosen[role.starts_with("params") ? "params" : role] =
        whole != editions.end() ? *whole : editions.front();
  }
  return chosen;
}

void add_mounts(const Databases& databases, std::vector<catalog::Mount>& mounts) {
  for (const auto& [role, database] : databases) {
    for (const fs::path& path : database.mounts) {
      if (std::ranges::count(mounts, path, &catalog::Mount::source) == 0) {
        mounts.push_back({path, path, true});
      }
    }
  }
}

std::string defect_of(const Databases& databases) {
  const auto faulty =
      std::ranges::find_if(databases, [](const auto& entry) { return !entry.second.defect.empty(); });
  return faulty == databases.end() ? "" : faulty->second.defect;
}

std::vector<Strings> list_databases(const std::map<std::string, fs::path>& of_site) {
  std::vector<Strings> rows;
  for (const fs::path& path : find_databases("", of_site)) {
    const DatabaseFolder folder = inspect_databases(path);
    Strings uses;
    for (const bool is_reduced : {false, true}) {
      Strings models;
      const auto suits = [&](const char* model, const AlphaFoldRelease& release) {
        return defect_of(choose_databases(folder, Presets{model, is_reduced}, release)).empty();
      };
      if (suits("monomer_ptm", alphafold_generations().front())) models.emplace_back("monomers");
      for (const AlphaFoldRelease& release : alphafold_generations()) {
        if (suits("multimer", release)) models.push_back("multimers of " + release.name().substr(0, 3));
      }
      if (!models.empty()) {
        uses.push_back((is_reduced ? "reduced_dbs for " : "full_dbs for ") + join(models, ", "));
      }
    }
    const std::string defect =
        defect_of(choose_databases(folder, Presets{"monomer_ptm"}, alphafold_generations().front()));
    rows.push_back({folder.name, folder.path,
                    "AlphaFold: " + (uses.empty() ? "incomplete, as " + defect : join(uses, "; "))});
  }
  return rows;
}

}  // namespace molrun::workloads
