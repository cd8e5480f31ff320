#include "commands/analyze/fold.hpp"

#include "report/analyses/fold_report.hpp"
#include "support/json.hpp"

namespace molrun::commands {
namespace {

Json model_json(const analysis::FoldModel& model) {
  const std::vector<analysis::Chain>& chains = model.structure.chains;
  Json interfaces = Json::array();
  for (const analysis::Interface& pair : model.interfaces) {
    interfaces.push_back({{"chains", Strings{chains[pair.first].name, chains[pair.second].name}},
                          {"ipsae", pair.ipsae},
                          {"pdockq", pair.pdockq},
                          {"pdockq2", pair.pdockq2},
                          {"lis", pair.lis},
                          {"contacts", pair.contacts}});
  }
  return {{"name", model.name},
          {"file", model.file.string()},
          {"chains", names_of(chains)},
          {"residues", model.structure.residues.size()},
          {"mean_plddt", model.mean_plddt},
          {"mean_pae", model.mean_pae},
          {"ptm", model.confidences.ptm},
          {"iptm", model.confidences.iptm},
          {"ranking_score", model.confidences.ranking_score},
          {"clashes", model.clashes},
          {"rmsds", model.rmsds},
          {"interfaces", interfaces}};
}

AnalysisOutput score_models(const FoldRequest& request, analysis::Backend& backend,
                            const plan::World& /*world*/) {
  const auto& [path, pae_file, pae_cutoff] = request;
  std::vector<analysis::ModelFiles> files = analysis::find_models(path);
  if (pae_file) {
    if (files.size() > 1) {
      fail(Fault::usage, "--pae is for one model, and there are several", "name its structure file");
    }
    files[0].confidences = {*pae_file};
  }
  const std::vector<analysis::FoldModel> models = analysis::analyze_fold(files, pae_cutoff, backend);
  if (pae_file && !models[0].mean_pae) {
    fail(Fault::usage, pae_file->string() + ": no PAE is in it",
         "name the JSON file or the pickle that has the matrix");
  }
  Json json{{"models", Json::array()}, {"pae_cutoff", pae_cutoff}, {"device", backend.describe()}};
  for (const analysis::FoldModel& model : models) json["models"].push_back(model_json(model));
  report::AnalysisReport report = report::fold_report(models);
  report.document.title = absolute_path(path).filename();
  return {std::move(report), dump(json)};
}

}  // namespace

Analysis fold_analysis(FoldRequest request) { return std::bind_front(score_models, std::move(request)); }

}  // namespace molrun::commands
