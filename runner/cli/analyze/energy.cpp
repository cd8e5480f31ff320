// molrun analyze energy
#include "commands/analyze/energy.hpp"

#include <cmath>

#include "cli/analyze/analyses.hpp"

namespace molrun::cli {

ParsedAnalysis read_energy_command(const Strings& args) {
  const Arguments arguments = parse_analysis(
      {.synopsis = "molrun analyze energy FILE...|RUN [OPTIONS]",
       .description =
           "Give the mean of each energy term with its error, and say whether it has settled. It reads\n"
           "the edr files of one simulation, or an xvg file of gmx energy.",
       .options = {{"terms", "NAMES",
                    "The energy terms to show and plot, separated by commas. The default is the main terms"},
                   {"begin", "PS", "Leave out the frames before this time, in ps", "Options", "-b,--begin"},
                   {"end", "PS", "Leave out the frames after this time, in ps", "Options", "-e,--end"}},
       .examples = {"molrun analyze energy md.edr --out energy",
                    "molrun analyze energy last --terms LJ-SR,Coulomb-SR -b 1000"},
       .fewest_operands = 1},
      args);
  const analysis::Interval times{read_number(arguments, "begin", -HUGE_VAL, HUGE_VAL).value_or(-HUGE_VAL),
                                 read_number(arguments, "end", -HUGE_VAL, HUGE_VAL).value_or(HUGE_VAL)};
  return {arguments, commands::energy_analysis(arguments.operands, times,
                                               items_of(join(arguments.all("terms"), ","), ";"))};
}

}  // namespace molrun::cli
