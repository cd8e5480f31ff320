#include "analysis/fold/model_files.hpp"

#include <algorithm>
#include <set>

#include "analysis/fold/file_names.hpp"
#include "support/json.hpp"
#include "support/pattern.hpp"

namespace molrun::analysis {
namespace {

constexpr int most_folder_depth = 6;
constexpr const char* layouts_hint =
    "name the folder that the engine wrote, a server's zip file, or a .pdb or .cif file";

// What a folder says of all its models.
struct Ranking {
  Strings order;
  std::map<std::string, Confidences> scores;
};

void read_ranking_debug(const fs::path& file, Ranking& ranking) {
  try {
    const Json json = Json::parse(read_unpacked(file, most_ranking_bytes));
    ranking.order = json.at("order").get<Strings>();
    for (const std::string& name : ranking.order) {
      Confidences& scores = ranking.scores[name];
      scores.ranking_score = json.at(json.contains("plddts") ? "plddts" : "iptm+ptm").at(name).get<double>();
      if (!json.contains("iptm")) continue;  // only AlphaPulldown lists it
      scores.iptm = json.at("iptm").at(name).get<double>();
      scores.ptm = (*scores.ranking_score - 0.8 * *scores.iptm) / 0.2;
    }
  } catch (const Json::exception& error) {
    fail(Fault::usage, file.string() + ": damaged: " + printable(error.what()),
         "copy it again, or move it away");
  }
}

// It has more digits than the summaries. The model beside it, which has no name here, is the best.
void read_ranking_scores(const fs::path& file, Ranking& ranking) {
  for (const std::string& line : words(read_unpacked(file, most_ranking_bytes))) {
    const Strings cells = split(line, ',');
    const auto score = parse_number(cells.back());
    if (cells.size() != 3 || !score) continue;
    ranking.scores["seed-" + cells[0] + "_sample-" + cells[1]].ranking_score = score;
    ranking.scores[""].ranking_score = std::max(ranking.scores[""].ranking_score, score);
  }
}

// A model in a folder, before the folder's models are divided into jobs.
struct FoundModel : ModelFiles {
  std::string job;
  bool is_engines = false;  // by its name, or by the confidence files beside it
};

// A relaxed structure is the finished one, and a ranked one is relaxed if any is. PDB is older than mmCIF in
// AlphaFold 2, and so always there.
auto preference_for(const fs::path& file) {
  return std::pair(contains(structure_stem(file), "unrelaxed_"), !contains(file.filename().string(), ".pdb"));
}

// `sample` is the name of the AlphaFold 3 sample whose folder the file is in, if any.
void add_structure_file(const fs::path& file, const Ranking& ranking, const std::string& sample,
                        std::map<std::string, FoundModel>& models) {
  const ModelNaming naming = naming_of(structure_stem(file), ranking.order);
  const std::string name = printable(sample.empty() ? naming.model : sample);
  const auto [entry, is_new] = models.try_emplace(
      name, FoundModel{{.name = name, .rank = naming.rank, .may_be_copy = name.ends_with("_model")}});
  FoundModel& model = entry->second;
  if (is_new) {
    for (const std::string& companion : naming.confidences) {
      for (const fs::path& path :
           {file.parent_path() / companion, file.parent_path() / (companion + ".gz")}) {
        if (is_present(path)) model.confidences.push_back(path);
      }
    }
    model.is_engines = naming.is_engines || !model.confidences.empty() || !sample.empty();
    if (sample.empty() && (model.is_engines || model.rank)) model.job = printable(naming.job);
    if (const auto listed = ranking.scores.find(model.may_be_copy ? "" : name);
        listed != ranking.scores.end()) {
      model.listed = listed->second;
    }
  }
  model.structures.push_back(file);
  std::ranges::stable_sort(model.structures, {}, preference_for);
}

std::vector<FoundModel> models_in(const fs::path& folder);

// OpenFold3 and Protenix give each seed a folder, and Chai-1 each run of its trunk.
void add_seed_folder(const fs::path& folder, std::vector<FoundModel>& models) {
  const std::string seed = folder.filename();
  for (const fs::path& inner : {folder, folder / "predictions"}) {
    for (FoundModel& model : models_in(inner)) {
      if (!model.is_engines) continue;
      if (!contains(model.name, seed + "_")) model.name = seed + "/" + model.name;
      models.push_back(std::move(model));
    }
  }
}

std::vector<FoundModel> models_in(const fs::path& folder) {
  static const Pattern seed_folder(R"(^(seed|trunk)_\d+$)", Pattern::Use::match);
  const std::vector<fs::path> entries = visible_entries(folder);
  Ranking ranking;
  for (const fs::path& entry : entries) {
    const std::string name = name_without_gz(entry);
    if (name == "ranking_debug.json") read_ranking_debug(entry, ranking);
    if (name.ends_with("ranking_scores.csv")) read_ranking_scores(entry, ranking);
  }
  std::vector<FoundModel> models;
  std::map<std::string, FoundModel> by_name;
  for (const fs::path& entry : entries) {
    const std::string name = entry.filename();
    if (!structure_stem(entry).empty()) add_structure_file(entry, ranking, "", by_name);
    if (seed_folder.matches(name) && !seed_folder.matches(folder.filename().string())) {
      add_seed_folder(entry, models);
    }
    if (!name.starts_with("seed-")) continue;
    for (const fs::path& inner : visible_entries(entry)) {
      if (structure_stem(inner).ends_with("model")) add_structure_file(inner, ranking, name, by_name);
    }
  }
  models.reserve(models.size() + by_name.size());
  for (auto& [name, model] : by_name) models.push_back(std::move(model));
  return models;
}

// ColabFold writes all the jobs of a batch into one folder, and people gather others' files in the same way.
// Beside a prediction may lie its templates, and copies whose origin is not known.
std::vector<JobFiles> jobs_of(std::vector<FoundModel> models, const fs::path& folder) {
  if (std::ranges::any_of(models, &FoundModel::is_engines)) {
    std::erase_if(
        models, [](const FoundModel& model) { return !model.is_engines && !contains(model.name, "model"); });
  }
  std::set<std::string> names;
  for (const FoundModel& model : models) names.insert(model.job);
  names.erase("");
  std::map<std::string, JobFiles> by_name;
  for (FoundModel& model : models) {
    std::string name = model.job.empty() && names.size() == 1 ? *names.begin() : model.job;
    if (name.empty()) name = printable(absolute_path(folder).filename().string());
    by_name.try_emplace(name, JobFiles{name, folder}).first->second.models.push_back(std::move(model));
  }
  std::vector<JobFiles> jobs;
  jobs.reserve(by_name.size());
  for (auto& [name, job] : by_name) jobs.push_back(std::move(job));
  return jobs;
}

// Looks through folders from the top down, and enters none twice.
struct JobSearch {
  // What the folders above this one hold. Below a job may lie copies of its models, and its templates.
  enum class Above { nothing, structures, job };

  std::vector<JobFiles> jobs;
  std::vector<JobFiles> unnamed;  // structures whose names tell nothing, in the topmost folders that have any
  std::vector<Problem> problems;
  std::set<fs::path> seen;

  void search(const fs::path& folder, int depth, Above above) {
    std::error_code unreadable;
    if (depth > most_folder_depth || !fs::is_directory(folder, unreadable) ||
        !seen.insert(fs::canonical(folder, unreadable)).second) {
      return;
    }
    std::vector<FoundModel> models;
    try {
      require_folder(folder);
      models = models_in(folder);
    } catch (const Error& error) {
      if (depth == 0) throw;
      return problems.push_back(error.problem());
    }
    const bool is_job = std::ranges::any_of(models, [&](const FoundModel& model) {
      return above == Above::job ? !model.confidences.empty() : model.is_engines || model.rank;
    });
    if (is_job || above == Above::nothing) {
      std::ranges::move(jobs_of(models, folder), std::back_inserter(is_job ? jobs : unnamed));
    }
    for (const FoundModel& model : models) {  // so that a sample's folder is not taken for a job of its own
      const fs::path parent = model.structures.front().parent_path();
      if (parent != folder) seen.insert(fs::canonical(parent, unreadable));
    }
    if (!models.empty()) above = std::max(above, is_job ? Above::job : Above::structures);
    for (const fs::path& entry : visible_entries(folder)) search(entry, depth + 1, above);
  }
};

JobFiles job_of_file(const fs::path& file) {
  require_file(file);
  const fs::path folder = file.has_parent_path() ? file.parent_path() : ".";
  const fs::path listed = folder / file.filename();
  for (FoundModel& model : models_in(folder)) {
    if (std::ranges::count(model.structures, listed) > 0) model.structures = {file};
    if (model.structures.front() == file || std::ranges::count(model.confidences, listed) > 0) {
      return {model.job.empty() ? model.name : model.job, folder, {std::move(model)}};
    }
  }
  fail(Fault::usage, file.string() + ": not a structure, and no structure in its folder has a matching name",
       std::string(layouts_hint) + "; --pae adds a PAE file of any name");
}

}  // namespace

std::vector<fs::path> visible_entries(const fs::path& folder) {
  std::error_code unreadable;
  std::vector<fs::path> entries{fs::directory_iterator(folder, unreadable), {}};
  std::erase_if(entries, [](const fs::path& entry) { return entry.filename().string().starts_with('.'); });
  std::ranges::sort(entries);
  return entries;
}

bool is_zip_name(const fs::path& file) { return lower_case(file.extension().string()) == ".zip"; }

FoundJobs find_jobs(const fs::path& path) {
  if (!is_present(path)) {
    const fs::path folder = absolute_path(path).parent_path();
    std::vector<FoundModel> models = models_in(folder);
    std::erase_if(models, [&](const FoundModel& model) { return model.job != path.filename(); });
    if (!models.empty()) return {.jobs = jobs_of(models, folder)};
  }
  if (!fs::is_directory(path)) {
    require_file(path);
    return is_zip_name(path) ? FoundJobs{.zips = {path}} : FoundJobs{.jobs = {job_of_file(path)}};
  }
  JobSearch search;
  search.search(path, 0, JobSearch::Above::nothing);
  FoundJobs found{.jobs = search.jobs.empty() ? search.unnamed : search.jobs, .problems = search.problems};
  if (!search.jobs.empty() && !search.unnamed.empty() && search.unnamed.front().folder == path) {
    found.left_out = names_of(search.unnamed.front().models);
  }
  if (found.jobs.empty() || found.jobs.front().folder != path) {
    for (const fs::path& entry : visible_entries(path)) {
      const bool is_unpacked = is_present(fs::path(entry).replace_extension());
      if (is_zip_name(entry) && !is_unpacked && !fs::is_directory(entry)) found.zips.push_back(entry);
    }
  }
  if (found.jobs.empty() && found.zips.empty() && found.problems.empty()) {
    fail(Fault::usage, path.string() + ": no model is in it", layouts_hint);
  }
  return found;
}

}  // namespace molrun::analysis
