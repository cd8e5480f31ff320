#include "analysis/fold/model_files.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "analysis/formats/gzip.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"

namespace molrun::analysis {
namespace {

constexpr const char* layouts_hint =
    "name the folder that AlphaFold or ColabFold wrote, unpacked, or a .pdb or .cif file in it";

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code unreadable;
  std::vector<fs::path> entries{fs::directory_iterator(folder, unreadable), {}};
  std::erase_if(entries, [](const fs::path& entry) { return entry.filename().string().starts_with('.'); });
  std::ranges::sort(entries);
  return entries;
}

// Empty unless it is a structure file.
std::string stem_of(const fs::path& file) {
  const fs::path name = name_without_gz(file);
  return name.extension() == ".pdb" || name.extension() == ".cif" ? name.stem() : "";
}

std::optional<std::int64_t> number_in_name(const std::string& text, const char* expression) {
  return parse_integer(Pattern(expression).find_in(text).value_or(""));
}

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

struct Naming {
  std::string model;
  Strings confidences;
  std::optional<std::int64_t> rank;
};

Naming naming_of(const std::string& stem, const Strings& order) {
  const auto rank = number_in_name(stem, R"(^ranked_(\d+)$)");
  std::string name = rank && *rank < std::ssize(order)
                         ? order[static_cast<std::size_t>(*rank)]
                         : Pattern("^(?:un)?relaxed_(model_.*)").find_in(stem).value_or("");
  if (!name.empty()) {
    const auto place = std::ranges::find(order, name);
    return {name,
            {"pae_" + name + ".json", "result_" + name + ".pkl"},
            place == order.end() ? std::nullopt : std::optional(place - order.begin())};
  }
  const auto with = [&](const char* part, const std::string& other) {
    const std::size_t at = stem.rfind(part);
    return std::string(stem).replace(at, std::strlen(part), other);
  };
  if (const auto colabfold = number_in_name(stem, R"(_(?:un)?relaxed_rank_(\d+)_)")) {
    const char* part = contains(stem, "_unrelaxed_rank_") ? "_unrelaxed_rank_" : "_relaxed_rank_";
    return {with(part, "_rank_"),
            {with(part, "_scores_rank_") + ".json", with(part, "_unrelaxed_rank_") + "_scores.json"},
            colabfold};
  }
  if (stem == "model" || stem.ends_with("_model")) {
    return {stem, {with("model", "summary_confidences.json"), with("model", "confidences.json")}};
  }
  if (const auto server = number_in_name(stem, R"(_model_(\d+)$)")) {
    return {stem,
            {with("_model_", "_summary_confidences_") + ".json", with("_model_", "_full_data_") + ".json"},
            server};
  }
  if (contains(stem, "-model_v")) return {stem, {with("-model_v", "-predicted_aligned_error_v") + ".json"}};
  return {stem, {}, rank};
}

// A relaxed structure is the finished one, and a ranked one is relaxed if any is. PDB is older than mmCIF in
// AlphaFold 2, and so always there.
auto preference_for(const fs::path& file) {
  return std::pair(contains(stem_of(file), "unrelaxed_"), !contains(file.filename().string(), ".pdb"));
}

void add_structure_file(const fs::path& file, const Ranking& ranking, const std::string& sample,
                        std::vector<ModelFiles>& models) {
  const Naming naming = naming_of(stem_of(file), ranking.order);
  const std::string name = printable(sample.empty() ? naming.model : sample);
  ModelFiles* model = find_named(models, name);
  if (model == nullptr) {
    model = &models.emplace_back(
        ModelFiles{.name = name, .rank = naming.rank, .may_be_copy = name.ends_with("_model")});
    for (const std::string& companion : naming.confidences) {
      for (const fs::path& path :
           {file.parent_path() / companion, file.parent_path() / (companion + ".gz")}) {
        if (is_present(path)) model->confidences.push_back(path);
      }
    }
    if (const auto listed = ranking.scores.find(model->may_be_copy ? "" : name);
        listed != ranking.scores.end()) {
      model->listed = listed->second;
    }
  }
  model->structures.push_back(file);
  std::ranges::stable_sort(model->structures, {}, preference_for);
}

std::vector<ModelFiles> models_in(const fs::path& folder) {
  const std::vector<fs::path> entries = entries_of(folder);
  Ranking ranking;
  for (const fs::path& entry : entries) {
    const std::string name = name_without_gz(entry);
    if (name == "ranking_debug.json") read_ranking_debug(entry, ranking);
    if (name.ends_with("ranking_scores.csv")) read_ranking_scores(entry, ranking);
  }
  std::vector<ModelFiles> models;
  for (const fs::path& entry : entries) {
    const std::string name = entry.filename();
    if (!stem_of(entry).empty()) add_structure_file(entry, ranking, "", models);
    if (!name.starts_with("seed-")) continue;
    for (const fs::path& inner : entries_of(entry)) {
      if (stem_of(inner).ends_with("model")) add_structure_file(inner, ranking, name, models);
    }
  }
  return models;
}

// Beside a prediction may lie its templates, and copies whose origin is not known.
std::vector<ModelFiles> without_strays(std::vector<ModelFiles> models) {
  const auto is_named = [](const ModelFiles& model) {
    return model.name.starts_with("model_") || !model.confidences.empty() || contains(model.name, "_rank_");
  };
  if (std::ranges::none_of(models, is_named)) return models;
  std::erase_if(models, [&](const ModelFiles& model) {
    return !is_named(model) && !contains(model.name, "model") && !model.name.starts_with("seed-");
  });
  return models;
}

// ColabFold writes all the jobs of a batch into one folder.
std::string job_of(const ModelFiles& model) {
  return contains(model.name, "_rank_") ? model.name.substr(0, model.name.rfind("_rank_")) : "";
}

[[noreturn]] void reject_several(const fs::path& folder, std::size_t count, const fs::path& one) {
  fail(Fault::usage,
       folder.string() + ": it holds " + count_of(static_cast<std::int64_t>(count), "prediction"),
       "name one, such as " + one.string());
}

ModelFiles model_of(const fs::path& file) {
  require_file(file);
  const fs::path folder = file.has_parent_path() ? file.parent_path() : ".";
  const fs::path listed = folder / file.filename();
  for (ModelFiles& model : models_in(folder)) {
    if (std::ranges::count(model.structures, listed) > 0) model.structures = {file};
    if (model.structures.front() == file || std::ranges::count(model.confidences, listed) > 0) return model;
  }
  fail(Fault::usage,
       file.string() + ": not a structure, and none beside it is named as if it went with this file",
       std::string(layouts_hint) + "; --pae adds a PAE file of any name");
}

}  // namespace

std::vector<ModelFiles> find_models(const fs::path& path) {
  if (!is_present(path)) {
    std::vector<ModelFiles> of_job = models_in(absolute_path(path).parent_path());
    std::erase_if(of_job, [&](const ModelFiles& model) {
      return job_of(model).empty() || job_of(model) != path.filename();
    });
    if (!of_job.empty()) return of_job;
  }
  if (!fs::is_directory(path)) return {model_of(path)};
  require_folder(path);
  std::vector<ModelFiles> models = without_strays(models_in(path));
  std::set<std::string> jobs;
  for (const ModelFiles& model : models) jobs.insert(job_of(model));
  jobs.erase("");
  if (jobs.size() > 1) reject_several(path, jobs.size(), path / *jobs.begin());
  if (!models.empty()) return models;
  Strings folders;
  for (const fs::path& entry : entries_of(path)) {
    if (!models_in(entry).empty()) folders.push_back(entry);
  }
  if (folders.empty()) fail(Fault::usage, path.string() + ": no model is in it", layouts_hint);
  if (folders.size() > 1) reject_several(path, folders.size(), folders.front());
  return find_models(folders.front());
}

}  // namespace molrun::analysis
