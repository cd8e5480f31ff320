#include "commands/analyze/fold.hpp"

#include "analysis/fold/file_names.hpp"
#include "report/analyses/fold_report.hpp"
#include "support/console.hpp"
#include "support/json.hpp"
#include "support/places.hpp"

namespace molrun::commands {
namespace {

Json accuracy_json(const std::optional<analysis::Accuracy>& accuracy) {
  const analysis::Accuracy& held = accuracy.value_or(analysis::Accuracy());
  Json json{{"tm_score", held.tm_score},
            {"lddt", held.lddt},
            {"rmsd", held.rmsd},
            {"matched_residues", held.matched_residues},
            {"reference_chains", held.reference_chains}};
  for (Json& value : json) {
    if (!accuracy) value = nullptr;
  }
  return json;
}

Json model_json(const analysis::FoldModel& model, const std::string& job, const FoldRequest& request) {
  const std::vector<analysis::Chain>& chains = model.structure.chains;
  Json json{{"name", model.name},
            {"job", job},
            {"file", model.file.string()},
            {"chains", names_of(chains)},
            {"residues", chains.back().end},
            {"mean_plddt", model.mean_plddt},
            {"mean_pae", model.mean_pae},
            {"ptm", model.confidences.ptm},
            {"iptm", model.confidences.iptm},
            {"ipsae", model.ipsae},
            {"ranking_score", model.confidences.ranking_score},
            {"clashes", model.clashes},
            {"rmsds", model.rmsds}};
  if (request.between) json["iptm_between"] = model.iptm_between;
  if (request.reference) json.update(accuracy_json(model.accuracy));
  Json& interfaces = json["interfaces"] = Json::array();
  for (const analysis::Interface& pair : model.interfaces) {
    interfaces.push_back({{"chains", Strings{chains[pair.first].name, chains[pair.second].name}},
                          {"ipsae", pair.ipsae},
                          {"iptm", pair.iptm},
                          {"pdockq", pair.pdockq},
                          {"pdockq2", pair.pdockq2},
                          {"lis", pair.lis},
                          {"contacts", pair.contacts}});
    if (request.reference) interfaces.back()["dockq"] = pair.dockq;
  }
  return json;
}

Json job_json(const analysis::FoldJob& job) {
  Json alignments = Json::array();
  for (const auto& [chains, depth, neff] : job.alignments) {
    alignments.push_back({{"chains", chains}, {"depth", depth}, {"neff", neff}});
  }
  const analysis::FoldModel& best = job.models.front();
  return {{"name", job.name},
          {"folder", job.folder.string()},
          {"models", job.models.size()},
          {"best_model", best.name},
          {"mean_plddt", best.mean_plddt},
          {"ptm", best.confidences.ptm},
          {"iptm", best.confidences.iptm},
          {"ipsae", best.ipsae},
          {"alignments", alignments}};
}

void require_reference_matches(const fs::path& reference, analysis::RankedJobs& ranked) {
  Strings unmatched;
  for (const analysis::FoldJob& job : ranked.jobs) {
    if (std::ranges::none_of(job.models,
                             [](const analysis::FoldModel& model) { return model.accuracy.has_value(); })) {
      unmatched.push_back(job.name);
    }
  }
  if (unmatched.empty()) return;
  const std::string message =
      reference.string() + ": none of its chains has a sequence like one in " + first_few(unmatched);
  if (unmatched.size() == ranked.jobs.size()) {
    fail(Fault::usage, message, "give --reference a structure of the same molecule, or of a close relative");
  }
  ranked.warnings.push_back(message);
}

// The copy is never converted, so its name has to end as the model's does. Returns that name.
fs::path copy_best_model(const analysis::FoldJob& job, fs::path to) {
  const fs::path& file = job.models.front().file;
  if (const fs::path extension = analysis::name_without_gz(file).extension(); to.extension() != extension) {
    const bool names_other_format = !analysis::structure_stem(to).empty();
    to += extension;
    if (names_other_format) warn("the best model keeps its format, and so is copied to " + to.string());
  }
  write_file(to, analysis::text_of_best_model(job));
  return to;
}

AnalysisOutput score_models(const FoldRequest& request, analysis::Backend& backend,
                            const plan::World& world) {
  analysis::FoldOptions options{.pae_cutoff = request.pae_cutoff, .between = request.between};
  if (request.reference) options.reference = std::make_shared<analysis::Reference>(*request.reference);
  analysis::RankedJobs ranked = analysis::rank_jobs({.paths = request.paths,
                                                     .pae_file = request.pae_file,
                                                     .scratch = user_places(world.environment).cache,
                                                     .keeps_best_text = request.best_copy.has_value()},
                                                    options, backend);
  if (request.reference) require_reference_matches(*request.reference, ranked);
  for (const std::string& warning : ranked.warnings) warn(warning);

  Json json{{"models", Json::array()},
            {"jobs", Json::array()},
            {"warnings", ranked.warnings},
            {"pae_cutoff", request.pae_cutoff},
            {"device", backend.describe()}};
  for (const analysis::FoldJob& job : ranked.jobs) {
    json["jobs"].push_back(job_json(job));
    for (const analysis::FoldModel& model : job.models) {
      json["models"].push_back(model_json(model, job.name, request));
    }
  }
  report::AnalysisReport report = report::fold_report(
      ranked, options.reference ? &options.reference->structure() : nullptr, request.folder);
  Strings names;
  for (const fs::path& path : request.paths) names.push_back(absolute_path(path).filename());
  report.document.title = first_few(names);
  if (request.best_copy) {
    const std::string copy = copy_best_model(ranked.jobs.front(), *request.best_copy);
    report.metrics["best_copy"] = copy;
    json["best_copy"] = copy;
  }
  return {std::move(report), dump(json)};
}

}  // namespace

Analysis fold_analysis(FoldRequest request) { return std::bind_front(score_models, std::move(request)); }

}  // namespace molrun::commands
