// Which searches make a protein's alignments: by HMMER and HH-suite, by MMseqs2, or on a server.
#pragma once

#include "workloads/fold/database_survey.hpp"

namespace molrun::workloads {

// One search that is made for each protein.
struct MsaSearch {
  std::string file;
  Strings command;
  Strings roles;                // of the databases that it reads
  int most_sequences = 0;       // all of them
  bool is_for_pairing = false;  // only the chains of a complex of different proteins need it
};

struct SearchSet {
  std::vector<MsaSearch> searches;  // the slowest first
  Databases databases;
};

enum class SearchMethod { hmmer, mmseqs, server };

// That of --search and --msa-server. Otherwise it is MMseqs2 where its databases are, unless the engine was
// trained on HMMER's alignments and those databases are there too.
SearchMethod choose_search_method(const std::map<std::string, std::string>& params,
                                  const DatabaseSurvey& survey, bool prefers_hmmer);

// Whether --db-preset comes to the small databases.
bool uses_reduced_databases(const Values& params, const DatabaseSurvey& survey);

// Those that this release of AlphaFold 2 would make.
SearchSet alphafold_searches(const Databases& databases, const AlphaFoldRelease& release);

// Notes the databases that it takes, or else the problem and the downloads that would solve it.
SearchSet choose_searches(SearchMethod method, const DatabaseSurvey& survey, const Values& params, bool pairs,
                          plan::Work& work);

}  // namespace molrun::workloads
