// molrun analyze msa
#include "commands/analyze/msa.hpp"

#include "analysis/msa.hpp"
#include "cli/analyze/analyses.hpp"

namespace molrun::cli {

ParsedAnalysis read_msa_command(const Strings& args) {
  const Arguments arguments = parse_analysis(
      {.synopsis = "molrun analyze msa FILE [OPTIONS]",
       .description =
           "Measure an alignment in a3m, Stockholm or FASTA, gzipped or not: its depth, how well it covers\n"
           "each residue of its first sequence, and its effective number of sequences (Neff). A complex in\n"
           "ColabFold's a3m is measured chain by chain.",
       .options =
           {{"identity", "SHARE",
             "For Neff, sequences with at least this identity (0.01 to 1) count as one. The default is 0.8"}},
       .examples = {"molrun analyze msa uniref90_hits.sto --out msa",
                    "molrun analyze msa hits.a3m.gz --json"},
       .fewest_operands = 1,
       .most_operands = 1},
      args);
  const double identity = read_number(arguments, "identity", 0.01, 1).value_or(analysis::usual_identity);
  return {arguments, commands::msa_analysis(arguments.operands[0], identity)};
}

}  // namespace molrun::cli
