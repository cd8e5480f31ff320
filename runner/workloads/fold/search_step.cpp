#include "workloads/fold/search_step.hpp"

#include <algorithm>

#include "plan/inputs.hpp"
#include "support/hash.hpp"
#include "support/json.hpp"
#include "support/places.hpp"

namespace molrun::workloads {
namespace {

constexpr const char* searches_file = "searches.json";
constexpr const char* scripts_folder = "python/fold";
constexpr const char* alignment_input = "alignment";

// A point of a sweep shares the sweep's copies.
fs::path keep_scripts(const plan::Task& task, plan::InspectedWorkload& found) {
  const fs::path& parent = task.request.parent;
  const fs::path of_parent = plan::recipe_folder(parent) / scripts_folder;
  const bool is_shared = !parent.empty() && is_present(of_parent);
  const fs::path source = is_shared ? of_parent : installed_folder() / "recipes" / scripts_folder;
  fs::path copies = is_shared ? of_parent : plan::recipe_folder(task.facts.folder) / scripts_folder;
  for (const fs::path& script : matching_files(source, "*.py")) {
    found.inputs.push_back({.name = catalog::placeholder::recipe_dir,
                            .source = script,
                            .path = copies / script.filename(),
                            .bytes = fs::file_size(script),
                            .with_folder = is_shared});
  }
  return copies;
}

void find_caches(const plan::Request& request, const Environment& environment, SearchFacts& facts,
                 Strings& warnings) {
  std::string shared = variable(request.params, "msa_cache");
  if (shared.empty() && request.site.datasets.contains("alphafold-msas")) {
    shared = request.site.datasets.at("alphafold-msas");
  }
  if (shared.empty()) shared = request.storage.class_store;
  const store::StorePaths stores = plan::stores_in(
      shared, request.storage.folder.empty() ? user_places(environment).cache : plan::cache_folder(request),
      request);
  facts.cache = stores.destination("msas");
  facts.other_caches = stores.folders("msas");
  std::erase_if(facts.other_caches,
                [&](const fs::path& other) { return other == facts.cache || !is_present(other); });
  facts.is_cache_shared = !shared.empty() && is_within(facts.cache, shared);
  if (!shared.empty() && !facts.is_cache_shared && request.enrolment.course.empty()) {
    warnings.push_back("you cannot write to the cache " + shared + ", so new alignments go to your own");
  }
}

// The JSON that search.py reads.
class SearchList {
 public:
  SearchList(const SearchSet& set, const SearchFacts& facts) : set_(set), facts_(facts) {
    for (const MsaSearch& search : set.searches) {
      Strings settings = search.command;
      settings.push_back(std::to_string(search.most_sequences));
      for (const std::string& role : search.roles) settings.push_back(set.databases.at(role).identity);
      settings_.push_back(digest_of(settings));
    }
  }

  void add(const AlignedProtein& aligned) {
    const plan::Entity& protein = *aligned.protein;
    Json merge{{"sequence", protein.sequence},
               {"folder", aligned.folder},
               {"unpaired", Json::array()},
               {"pairing", Json::array()}};
    if (needs_search(protein)) {
      add_searches(aligned, merge);
    } else if (facts_.own_files.contains(protein.alignment)) {
      merge["given"] = {{"file", facts_.own_files.at(protein.alignment)},
                        {"first_column", protein.first_column}};
    } else if (!protein.alignment.empty()) {
      merge["given"] = {{"file", facts_.own_files.at(protein.alignment / "unpaired.a3m")},
                        {"first_column", protein.first_column},
                        {"pairing", facts_.own_files.at(protein.alignment / "pairing.a3m")}};
    }
    json_["alignments"].push_back(std::move(merge));
  }

  [[nodiscard]] std::string text() const { return dump(json_); }

 private:
  void add_searches(const AlignedProtein& aligned, Json& merge) {
    const std::string& sequence = aligned.protein->sequence;
    Strings keys;
    for (std::size_t i = 0; i < set_.searches.size(); ++i) {
      const MsaSearch& search = set_.searches[i];
      if (search.is_for_pairing && !aligned.is_paired) continue;
      Strings paths;
      for (const std::string& role : search.roles) paths.push_back(set_.databases.at(role).path);
      const fs::path output = aligned.folder / search.file;
      json_["searches"].push_back({{"sequence", sequence},
                                   {"command", search.command},
                                   {"databases", paths},
                                   {"most_sequences", search.most_sequences},
                                   {"key", keys.emplace_back(digest_of({sequence, settings_[i]}))},
                                   {"output", output}});
      // UniRef's hits come first, since engines cut an alignment at its end.
      Json& sources = merge[search.is_for_pairing ? "pairing" : "unpaired"];
      sources.insert(search.file.starts_with("uniref") ? sources.begin() : sources.end(), output);
    }
    merge["key"] = digest_of(keys);
  }

  const SearchSet& set_;
  const SearchFacts& facts_;
  Strings settings_;  // a digest for each search
  Json json_{{"format", 1}, {"searches", Json::array()}, {"alignments", Json::array()}};
};

}  // namespace

SearchFacts inspect_search(const plan::Task& task, const plan::World& world, const std::string& own_dataset,
                           plan::InspectedWorkload& found) {
  SearchFacts facts{.databases = survey_databases(task.request, world, own_dataset),
                    .scripts = keep_scripts(task, found)};
  facts.method = choose_search_method(task.request.params, facts.databases, !own_dataset.empty());
  find_caches(task.request, world.environment, facts, found.warnings);
  for (const plan::Target& target : task.request.targets) {
    for (const plan::Entity& entity : target.entities) {
      const fs::path& path = entity.alignment;
      if (path.empty()) continue;
      for (const fs::path& file : fs::is_directory(path)
                                      ? std::vector{path / "unpaired.a3m", path / "pairing.a3m"}
                                      : std::vector{path}) {
        keep_own_file(file, alignment_input, task, facts, found);
      }
    }
  }
  return facts;
}

void keep_own_file(const fs::path& file, const std::string& name, const plan::Task& task, SearchFacts& facts,
                   plan::InspectedWorkload& found) {
  if (facts.own_files.contains(file)) return;
  // The two files of a folder stay together, so that the copy can stand in for the folder.
  const fs::path sibling = file.parent_path() / "unpaired.a3m";
  const fs::path folder =
      file.filename() == "pairing.a3m" && facts.own_files.contains(sibling) &&
              facts.own_files.at(sibling) != sibling
          ? facts.own_files.at(sibling).parent_path()
          : plan::inputs_folder(task.facts.folder) / name / std::to_string(facts.own_files.size() + 1);
  const fs::path copy = folder / file.filename();
  facts.own_files[file] = found.inputs.emplace_back(plan::describe_file(name, file, copy)).path;
}

std::string image_for_searches(const SearchFacts& facts) {
  return facts.method == SearchMethod::mmseqs && facts.databases.is_mmseqs_padded ? "msa@testing" : "msa";
}

bool needs_search(const plan::Entity& entity) {
  return entity.kind == plan::EntityKind::protein && entity.alignment.empty() && !entity.is_single_sequence &&
         !entity.is_aligned_in_own_input;
}

plan::Step script_step(const std::string& name, const std::string& script, const SearchFacts& facts,
                       const Values& params) {
  const std::string python = text_in(params, "python");
  return {.name = name,
          .command = {{python.empty() ? "python3" : python, "-B", facts.scripts / script}},
          .inputs = {catalog::placeholder::recipe_dir}};
}

plan::Step search_step(const std::vector<AlignedProtein>& proteins, const SearchSet& set,
                       const SearchFacts& facts, const plan::WorkContext& context) {
  plan::Step step = script_step(search_step_name, "search.py", facts, context.params);
  step.summary = set.searches.empty()
                     ? "Write each protein's alignment"
                     : "Search for each protein's relatives, unless the cache has its alignments";
  Strings& argv = step.command.argv;
  append(argv, {searches_file, "--cache", facts.cache});
  if (facts.is_cache_shared) argv.emplace_back("--shared");
  if (facts.links) argv.emplace_back("--link");
  add_mounts(set.databases, step.mounts);
  step.mounts.push_back({facts.cache, facts.cache, false});
  for (const fs::path& other : facts.other_caches) {
    append(argv, {"--also", other});
    step.mounts.push_back({other, other, true});
  }
  SearchList list(set, facts);
  for (const AlignedProtein& protein : proteins) list.add(protein);
  static const Pattern searched(R"(^searched (\d+))");
  step.inputs.emplace_back(alignment_input);
  step.fills_cache = !proteins.empty() && !set.searches.empty();
  step.network = facts.method == SearchMethod::server && !set.searches.empty();
  step.cpus = set.searches.empty() || step.network ? 0 : context.cpus;
  step.files = {{searches_file, list.text()}};
  step.outputs = {alignments_folder};
  step.metrics = {{"searched", searched}};
  step.logs_versions = true;
  return step;
}

void add_cache_mounts(const SearchFacts& facts, std::vector<catalog::Mount>& mounts) {
  if (!facts.links) return;
  mounts.push_back({facts.cache, facts.cache, true});
  for (const fs::path& other : facts.other_caches) mounts.push_back({other, other, true});
}

}  // namespace molrun::workloads
