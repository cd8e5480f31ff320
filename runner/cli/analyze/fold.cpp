// molrun analyze fold
#include "commands/analyze/fold.hpp"

#include <set>

#include "cli/analyze/analyses.hpp"

namespace molrun::cli {
namespace {

analysis::ChainGroups read_chain_groups(const std::string& text) {
  const auto reject = [&](const std::string& why) {
    fail(Fault::usage, "--between cannot be '" + text + "': " + why,
         "give two groups such as A,B:C, where A is the model's first chain, B its second, and so on");
  };
  const Strings sides = split(text, ':');
  analysis::ChainGroups groups;
  if (sides.size() != groups.size()) reject("it needs one colon");
  std::set<std::size_t> seen;
  for (std::size_t side = 0; side < groups.size(); ++side) {
    for (const std::string& part : split(sides[side], ',')) {
      const std::string letter(trim(part));
      const std::size_t index = analysis::chain_order_letters.find(letter);
      if (letter.size() != 1 || index == std::string_view::npos) {
        reject("'" + letter + "' is not a chain letter");
      }
      if (!seen.insert(index).second) reject("it names " + letter + " twice");
      groups.at(side).push_back(index);
    }
  }
  return groups;
}

}  // namespace

ParsedAnalysis read_fold_command(const Strings& args) {
  const Arguments arguments = parse_analysis(
      {.synopsis = "molrun analyze fold DIR|ZIP|FILE... [OPTIONS]",
       .description =
           "Rank and score predicted structures from AlphaFold 2 or 3, the AlphaFold Server, AlphaFold DB,\n"
           "ColabFold, Boltz, Chai-1, OpenFold3 or Protenix. Each model gets pLDDT, PAE, pTM, ipTM, clashes\n"
           "and its RMSD to the other models. Each pair of chains gets ipSAE, pDockQ, pDockQ2, LIS and\n"
           "contacts. Several prediction jobs are ranked in one table.",
       .options = {{"reference", "FILE",
                    "Compare each model with this known structure: TM-score, lDDT, RMSD and DockQ"},
                   {"between", "A,B:C",
                    "Choose the best interface only among those between these two groups of chains"},
                   {"best", "FILE",
                    "Copy the best model to this file; the model's extension is added if missing"},
                   {"pae-cutoff", "ANGSTROMS",
                    "ipSAE counts the residue pairs whose PAE is below this, in Å. The default is 10"},
                   {"pae", "FILE",
                    "The file with the model's PAE matrix, if molrun does not find it by its name"}},
       .examples = {"molrun analyze fold results/dimer --out scores",
                    "molrun analyze fold fold_dimer.zip --reference 1hpx.cif.gz",
                    "molrun analyze fold screen --between A,B:C --out ranking",
                    "molrun analyze fold AF-P69905-F1-model_v4.cif --json"},
       .fewest_operands = 1},
      args);
  commands::FoldRequest request{.paths = {arguments.operands.begin(), arguments.operands.end()},
                                .pae_file = arguments.given("pae"),
                                .reference = arguments.given("reference"),
                                .best_copy = arguments.given("best"),
                                .folder = arguments.given("out")};
  request.pae_cutoff = read_number(arguments, "pae-cutoff", 0.1, 100).value_or(request.pae_cutoff);
  if (arguments.has("between")) request.between = read_chain_groups(arguments.last("between"));
  if (request.best_copy && is_one_of(request.best_copy->filename().string(), {"", ".", ".."})) {
    fail(Fault::usage, "--best: '" + request.best_copy->string() + "' names no file",
         "give a name, such as best");
  }
  return {arguments, commands::fold_analysis(request)};
}

}  // namespace molrun::cli
