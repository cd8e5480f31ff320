// molrun analyze energy
#include "cli/analyze/analyses.hpp"
#include "report/analyses/energy_report.hpp"
#include "support/json.hpp"

namespace molrun {

Analysis read_energy_command(const Strings& args) {
  const Arguments arguments = parse_analysis(
      {.synopsis = "molrun analyze energy FILE [OPTIONS]",
       .description = "Plot each term in an xvg file of gmx energy, and give its mean with a standard error.",
       .examples = {"molrun analyze energy energy.xvg --out energy"},
       .fewest_operands = 1,
       .most_operands = 1},
      args);
  const auto work = [file = fs::path(arguments.operands[0])](Backend& /*backend*/, const World& /*world*/) {
    const AnalysisReport report = energy_report(read_energies(file), file);
    return Conclusions{report, dump(report.metrics)};
  };
  return {arguments, work};
}

}  // namespace molrun
