// The step that gives each protein its alignments: from the cache, from a search, or from the user's own
// file.
#pragma once

#include "plan/task.hpp"
#include "workloads/fold/searches.hpp"

namespace molrun::workloads {

inline constexpr const char* alignments_folder = "msas";
inline constexpr const char* search_step_name = "search";

// What that step needs to know of the machine and of the run's files.
struct SearchFacts {
  DatabaseSurvey databases;
  SearchMethod method = SearchMethod::hmmer;
  fs::path scripts;  // the folder of the Python scripts, as steps see it
  fs::path cache;
  std::vector<fs::path> other_caches;  // that are only read
  bool is_cache_shared = false;
  bool links = false;                      // to the cache, in place of copies
  std::map<fs::path, fs::path> own_files;  // where steps find each of the user's alignments and templates
};

// Adds the scripts and the user's alignments to the inputs that the run keeps.
SearchFacts inspect_search(const plan::Task& task, const plan::World& world, const std::string& own_dataset,
                           plan::InspectedWorkload& found);

// Makes the file an input of the run, under that name.
void keep_own_file(const fs::path& file, const std::string& name, const plan::Task& task, SearchFacts& facts,
                   plan::InspectedWorkload& found);

// The catalog's image that has the programs for these searches.
std::string image_for_searches(const SearchFacts& facts);

bool needs_search(const plan::Entity& entity);

// A protein, and the folder that gets its alignments.
struct AlignedProtein {
  const plan::Entity* protein = nullptr;
  fs::path folder;
  bool is_paired = false;
};

// A step that runs one of the scripts.
plan::Step script_step(const std::string& name, const std::string& script, const SearchFacts& facts,
                       const Values& params);

plan::Step search_step(const std::vector<AlignedProtein>& proteins, const SearchSet& set,
                       const SearchFacts& facts, const plan::WorkContext& context);

// What a later step has to mount to follow links to the cache.
void add_cache_mounts(const SearchFacts& facts, std::vector<catalog::Mount>& mounts);

}  // namespace molrun::workloads
