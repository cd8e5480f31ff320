// molrun analyze fold
#include "cli/analyze/analyses.hpp"
#include "report/analyses/fold_report.hpp"
#include "support/json.hpp"

namespace molrun {
namespace {

Json json_of(const FoldModel& model) {
  const std::vector<Chain>& chains = model.structure.chains;
  Json interfaces = Json::array();
  for (const Interface& pair : model.interfaces) {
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

Conclusions conclude_fold(const Arguments& arguments, double pae_cutoff, Backend& backend,
                          const World& /*world*/) {
  const fs::path path = arguments.operands[0];
  std::vector<ModelFiles> files = find_models(path);
  if (arguments.has("pae")) {
    if (files.size() > 1) {
      fail(Fault::usage, "--pae is for one model, and there are several", "name its structure file");
    }
    files[0].confidences = {arguments.last("pae")};
  }
  const std::vector<FoldModel> models = analyze_fold(files, pae_cutoff, backend);
  if (arguments.has("pae") && !models[0].mean_pae) {
    fail(Fault::usage, arguments.last("pae") + ": no PAE is in it",
         "name the JSON file or the pickle that has the matrix");
  }
  Json json{{"models", Json::array()}, {"pae_cutoff", pae_cutoff}, {"device", backend.account()}};
  for (const FoldModel& model : models) json["models"].push_back(json_of(model));
  AnalysisReport report = fold_report(models);
  report.document.title = absolute_path(path).filename();
  return {std::move(report), dump(json)};
}

}  // namespace

Analysis read_fold_command(const Strings& args) {
  const Arguments arguments = parse_analysis(
      {.synopsis = "molrun analyze fold DIR|FILE [OPTIONS]",
       .description =
           "Rank and score what AlphaFold 2, AlphaFold 3, its server or ColabFold wrote, or a model from\n"
           "AlphaFold DB: pLDDT, PAE, pTM and ipTM; ipSAE, pDockQ, pDockQ2, LIS and contacts for each pair "
           "of\n"
           "chains; clashes; and the RMSD between models.",
       .options = {{"pae-cutoff", "ANGSTROMS",
                    "ipSAE counts the pairs of residues below it. The default is 10"},
                   {"pae", "FILE", "The model's PAE, if it is not named as those programs name it"}},
       .examples = {"molrun analyze fold results/dimer --out scores",
                    "molrun analyze fold AF-P69905-F1-model_v4.cif --json"},
       .fewest_operands = 1,
       .most_operands = 1},
      args);
  return {arguments, std::bind_front(conclude_fold, arguments,
                                     read_number(arguments, "pae-cutoff", 0.1, 100).value_or(10))};
}

}  // namespace molrun
