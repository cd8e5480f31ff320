#include "commands/analyze/energy.hpp"

#include "commands/analyze/simulation_files.hpp"
#include "report/analyses/energy_report.hpp"
#include "support/console.hpp"
#include "support/json.hpp"

namespace molrun::commands {

Analysis energy_analysis(const Strings& inputs, analysis::Interval times, const Strings& terms) {
  return [=](analysis::Backend& /*backend*/, const plan::World& world) {
    const std::vector<fs::path> files = simulation_files(inputs, ".edr", world.environment);
    const analysis::Energies energies = analysis::read_energies(files, times);
    for (const std::string& warning : energies.warnings) warn(warning);
    const report::AnalysisReport report = report::energy_report(energies, files.front(), terms);
    Json json = report.metrics;
    json.update({{"frames", energies.frames}, {"warnings", energies.warnings}});
    return AnalysisOutput{report, dump(json)};
  };
}

}  // namespace molrun::commands
