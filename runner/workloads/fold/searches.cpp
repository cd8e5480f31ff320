#include "workloads/fold/searches.hpp"

#include <algorithm>

#include "support/pattern.hpp"

namespace molrun::workloads {
namespace {

// As AlphaFold's runners have them, in every release.
const Strings jackhmmer{"jackhmmer", "--noali", "--F1",   "0.0005", "--F2",   "5e-05", "--F3",
                        "5e-07",     "--incE",  "0.0001", "-E",     "0.0001", "-N",    "1"};
const Strings hhblits{"hhblits", "-n",           "3",      "-e",       "0.001",  "-maxseq",
                      "1000000", "-realign_max", "100000", "-maxfilt", "100000", "-min_prefilter_hits",
                      "1000"};

constexpr const char* without_databases = "; or do without: --msa FILE, --msa none, or --msa-server URL";

// AlphaFold 3's databases lie side by side, and it keeps other numbers of hits.
SearchSet hmmer_searches(const Databases& databases) {
  SearchSet set = alphafold_searches(databases, alphafold_generations().front());
  if (!databases.at("uniref90").path.filename().string().starts_with("uniref90_")) return set;
  for (MsaSearch& search : set.searches) {
    search.most_sequences = search.is_for_pairing                ? 50'000
                            : search.roles.front() == "uniref90" ? 10'000
                                                                 : 5000;
  }
  return set;
}

SearchSet choose_hmmer_searches(const DatabaseSurvey& survey, const Values& params, bool pairs,
                                plan::Work& work) {
  const auto databases_in = [&](const DatabaseFolder& folder, bool is_reduced) {
    Strings roles{"uniref90", "mgnify"};
    append(roles, is_reduced ? Strings{"small_bfd"} : Strings{"bfd", "uniref30"});
    if (pairs) roles.emplace_back("uniprot");
    return choose_databases(folder, roles);
  };
  const bool is_reduced = uses_reduced_databases(params, survey);
  const bool may_reduce = is_one_of(text_in(params, "db_preset"), {"", "auto"});
  Strings defects;
  for (const DatabaseFolder& folder : survey.folders) {
    Databases databases = databases_in(folder, is_reduced);
    defects.push_back(defect_of(databases));
    if (!defects.back().empty() && may_reduce) databases = databases_in(folder, true);
    if (!defect_of(databases).empty()) continue;
    work.notes.push_back("HMMER searches the databases in " + folder.path.string());
    return hmmer_searches(databases);
  }
  const Databases downloads = survey.downloads ? databases_in(*survey.downloads, is_reduced) : Databases{};
  if (survey.downloads && defect_of(downloads).empty()) {
    work.notes.emplace_back("HMMER searches the downloaded databases");
    return hmmer_searches(downloads);
  }
  ask_for_downloads(downloads, work);
  const std::string fixes =
      (survey.downloads ? "; or download them: repeat the command with prepare in place of run" : "") +
      std::string(params.contains("engine") ? without_databases : "");
  work.problems.push_back(defects.empty() ? no_databases(survey, fixes)
                                          : Problem{"no set of databases is complete: " + join(defects, "; "),
                                                    "choose others with --databases or --db-preset" + fixes});
  if (!survey.folders.empty()) return hmmer_searches(databases_in(survey.folders.front(), is_reduced));
  return hmmer_searches(!survey.sought ? downloads : databases_in(*survey.sought, is_reduced));
}

SearchSet choose_mmseqs_searches(const DatabaseSurvey& survey, plan::Work& work) {
  if (survey.mmseqs.empty()) {
    work.problems.push_back(
        {"no database for MMseqs2 is " +
             (survey.where_sought.empty() ? "on this machine" : "in " + survey.where_sought),
         "ColabFold's setup_databases.sh makes them; name their folder with --databases, or as the dataset "
         "'mmseqs2' in the site's profile"});
    return {};
  }
  if (const std::string defect = defect_of(survey.mmseqs); !defect.empty()) {
    work.problems.push_back({defect, "make that database again"});
  }
  const Strings roles = survey.mmseqs.size() > 1 ? Strings{"uniref", "environmental"} : Strings{"uniref"};
  Strings paths;
  for (const std::string& role : roles) paths.push_back(survey.mmseqs.at(role).path);
  work.notes.push_back("MMseqs2 searches " + join(paths, " and "));
  return {.searches = {{"mmseqs.a3m", {"mmseqs"}, roles},
                       {"species.a3m", {"mmseqs", "pairing"}, {"uniref"}, 0, true}},
          .databases = survey.mmseqs};
}

}  // namespace

SearchMethod choose_search_method(const std::map<std::string, std::string>& params,
                                  const DatabaseSurvey& survey, bool prefers_hmmer) {
  const std::string asked = variable(params, "search");
  if (params.contains("msa_server")) {
    if (!Pattern(R"(^https?://\S+$)", Pattern::Use::match).matches(params.at("msa_server"))) {
      fail(Fault::usage, "--msa-server cannot be '" + params.at("msa_server") + "'",
           "give the server's full address, starting with https://");
    }
    if (!is_one_of(asked, {"", "auto"})) {
      fail(Fault::usage, "--search and --msa-server both say how to search", "give one of them");
    }
    return SearchMethod::server;
  }
  if (asked == "hmmer" || asked == "mmseqs2") {
    return asked == "hmmer" ? SearchMethod::hmmer : SearchMethod::mmseqs;
  }
  return survey.mmseqs.empty() || (prefers_hmmer && !survey.folders.empty()) ? SearchMethod::hmmer
                                                                             : SearchMethod::mmseqs;
}

bool uses_reduced_databases(const Values& params, const DatabaseSurvey& survey) {
  const std::string preset = text_in(params, "db_preset");
  return is_one_of(preset, {"", "auto"}) ? !survey.has_full_databases() : preset == "reduced_dbs";
}

SearchSet alphafold_searches(const Databases& databases, const AlphaFoldRelease& release) {
  SearchSet set{.databases = databases};
  if (databases.contains("small_bfd")) {
    set.searches.push_back({"small_bfd_hits.sto", jackhmmer, {"small_bfd"}});
  } else {
    set.searches.push_back({release.has_uniref30() ? "bfd_uniref_hits.a3m" : "bfd_uniclust_hits.a3m",
                            hhblits,
                            {"bfd", "uniref30"}});
  }
  set.searches.push_back(
      {"mgnify_hits.sto", jackhmmer, {"mgnify"}, release.truncates_alignments() ? 501 : 0});
  if (databases.contains("uniprot")) {
    set.searches.push_back({"uniprot_hits.sto", jackhmmer, {"uniprot"}, 0, true});
  }
  set.searches.push_back(
      {"uniref90_hits.sto", jackhmmer, {"uniref90"}, release.truncates_alignments() ? 10000 : 0});
  return set;
}

SearchSet choose_searches(SearchMethod method, const DatabaseSurvey& survey, const Values& params, bool pairs,
                          plan::Work& work) {
  if (method == SearchMethod::hmmer) return choose_hmmer_searches(survey, params, pairs, work);
  if (method == SearchMethod::mmseqs) return choose_mmseqs_searches(survey, work);
  const std::string address = text_in(params, "msa_server");
  work.notes.push_back("the sequences are sent to " + address);
  return {
      {{"server.a3m", {"server", address}}, {"species.a3m", {"server", address, "pairing"}, {}, 0, true}}};
}

}  // namespace molrun::workloads
