// molrun analyze energy
#include "commands/analyze/energy.hpp"

#include "cli/analyze/analyses.hpp"

namespace molrun::cli {

ParsedAnalysis read_energy_command(const Strings& args) {
  const Arguments arguments = parse_analysis(
      {.synopsis = "molrun analyze energy FILE [OPTIONS]",
       .description = "Plot each term in an xvg file of gmx energy, and give its mean with a standard error.",
       .examples = {"molrun analyze energy energy.xvg --out energy"},
       .fewest_operands = 1,
       .most_operands = 1},
      args);
  return {arguments, commands::energy_analysis(arguments.operands[0])};
}

}  // namespace molrun::cli
