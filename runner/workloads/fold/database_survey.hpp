// The databases and the cache of alignments that a run could use, as found on this machine.
#pragma once

#include "plan/world.hpp"
#include "workloads/fold/databases.hpp"

namespace molrun::workloads {

struct DatabaseSurvey {
  std::vector<DatabaseFolder> folders;      // AlphaFold's, the best first
  std::optional<DatabaseFolder> downloads;  // unless the user has named a folder
  std::string where_sought;
  std::optional<DatabaseFolder> sought;  // that place, if no folder is there, for a plan to show
  Databases of_alphafold3;               // all that its data pipeline reads, if a folder is laid out for it
  Databases mmseqs;                      // in the roles uniref and environmental, as far as they are there
  bool is_mmseqs_padded = false;         // for GPUs, which takes a recent MMseqs2 to read

  // Whether some folder has the large databases that HH-suite searches.
  [[nodiscard]] bool has_full_databases() const;
};

// Makes the paths of the request's data absolute, and keeps it to the folders that are there now: a version
// that appears later must not change a batch midway, or a run that is resumed.
void pin_databases(plan::Request& request);

// `own_dataset` names the site's folder that the engine would rather use than AlphaFold 2's.
DatabaseSurvey survey_databases(const plan::Request& request, const plan::World& world,
                                const std::string& own_dataset = "");

// The problem of a run for which no folder was found at all.
Problem no_databases(const DatabaseSurvey& survey, const std::string& other_fixes);

// Asks for the datasets that the downloads lack of these.
void ask_for_downloads(const Databases& databases, plan::Work& work);

}  // namespace molrun::workloads
