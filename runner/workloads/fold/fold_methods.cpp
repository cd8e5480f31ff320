#include "workloads/fold/fold_methods.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "workloads/versions.hpp"

namespace molrun::workloads {
namespace {

bool has_entity(const plan::WorkContext& context, const std::function<bool(const plan::Entity&)>& test) {
  return std::ranges::any_of(context.targets, [&](const plan::Target& target) {
    return std::ranges::any_of(target.entities, test);
  });
}

// The programs, each with the databases that it has read.
Strings searches_in_words(const SearchSet& set, const plan::Results& results) {
  std::map<std::string, Strings> databases;
  for (const MsaSearch& search : set.searches) {
    const std::string& program = search.command.at(0);
    const std::string name = program == "server"   ? "the server at " + search.command.at(1)
                             : program == "mmseqs" ? with_version("MMseqs2", results) + " [@steinegger2017]"
                             : program == "hhblits"
                                 ? with_version("HHblits", results) + " [@steinegger2019]"
                                 : "jackhmmer of " + with_version("HMMER", results) + " [@eddy2011]";
    Strings& read = databases[name];
    for (const std::string& role : search.roles) {
      const std::string file =
          set.databases.contains(role) ? set.databases.at(role).path.filename().string() : role;
      if (!is_one_of(file, read)) read.push_back(file);
    }
  }
  Strings parts;
  for (const auto& [name, read] : databases) {
    parts.push_back(name + (read.empty() ? "" : " in " + join(read, ", ")));
  }
  return parts;
}

}  // namespace

void describe_search(const SearchSet& set, const plan::WorkContext& context, plan::Work& work) {
  if (!context.facts.results.contains(search_step_name)) return;
  if (const Strings searches = searches_in_words(set, context.facts.results); !searches.empty()) {
    work.methods.push_back("Related sequences were found with " + join(searches, ", and with ") + ".");
  }
  if (has_entity(context, [](const plan::Entity& entity) {
        return !entity.alignment.empty() || entity.is_aligned_in_own_input;
      })) {
    work.methods.emplace_back(set.searches.empty() ? "Alignments were supplied with the input."
                                                   : "Some alignments were supplied with the input.");
  }
  if (has_entity(context, &plan::Entity::is_single_sequence)) {
    const bool is_for_all = !has_entity(
        context, [](const plan::Entity& entity) { return is_protein(entity) && !entity.is_single_sequence; });
    work.methods.emplace_back(is_for_all ? "No alignments were used." : "Some chains had no alignment.");
  }
}

void describe_prediction(const PredictionEngine& engine, const PredictionFacts& facts, std::int64_t models,
                         const plan::WorkContext& context, plan::Work& work) {
  const plan::Results& results = context.facts.results;
  const bool has_models = context.facts.failures.contains("predict")
                              ? results.contains("scores") && !results.at("scores").empty()
                              : results.contains("predict");
  if (!has_models || context.targets.empty()) return;
  const bool is_complex = std::ranges::any_of(
      context.targets, [](const plan::Target& target) { return plan::count_chains(target) > 1; });
  const std::string version = text_in(results.at("predict"), engine.name + "_version");
  work.methods.push_back(fmt::format(
      "Structures were predicted with {}{} [{}{}], which made {} of each target from the random seed {}{}.",
      engine.title, version.empty() ? "" : ", version " + version, engine.citation,
      is_complex && engine.folds_only_proteins ? "; @evans2021" : "", count_of(models, "model"),
      text_in(context.params, "seed"),
      facts.templates.empty() ? ""
                              : ", given " + count_of(std::ssize(facts.templates), "template structure")));
  if (const std::string date = text_in(context.params, "max_template_date");
      facts.searches_templates && engine.name.starts_with("alphafold") &&
      !is_one_of(date, {"", any_template_date})) {
    work.methods.push_back("No template released after " + date + " was used.");
  }
  // A batch's scores are named JOB/SCORE.
  const auto has_score = [&](const std::string& name) {
    return results.contains("scores") && std::ranges::any_of(results.at("scores"), [&](const auto& score) {
             return score.first == name || score.first.ends_with("/" + name);
           });
  };
  if (has_score("ipsae")) {
    work.methods.emplace_back("Interfaces were scored by ipSAE [@dunbrack2025], as molrun implements it.");
  }
  if (const plan::Input* reference = find_named(context.facts.inputs, "reference");
      reference != nullptr && has_score("tm_score")) {
    work.methods.push_back("Models were compared with " + reference->source.filename().string() +
                           " by TM-score [@zhang2004] and lDDT [@mariani2013].");
  }
  if (has_score("dockq")) {
    work.methods.emplace_back("Their interfaces were compared with it by DockQ [@basu2016].");
  }
}

}  // namespace molrun::workloads
