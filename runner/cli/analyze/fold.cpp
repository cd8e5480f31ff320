// molrun analyze fold
#include "commands/analyze/fold.hpp"

#include "cli/analyze/analyses.hpp"

namespace molrun::cli {

ParsedAnalysis read_fold_command(const Strings& args) {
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
  commands::FoldRequest request{.path = arguments.operands[0], .pae_file = arguments.given("pae")};
  request.pae_cutoff = read_number(arguments, "pae-cutoff", 0.1, 100).value_or(request.pae_cutoff);
  return {arguments, commands::fold_analysis(request)};
}

}  // namespace molrun::cli
