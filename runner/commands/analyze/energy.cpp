#include "commands/analyze/energy.hpp"

#include "report/analyses/energy_report.hpp"
#include "support/json.hpp"

namespace molrun::commands {

Analysis energy_analysis(const fs::path& xvg) {
  return [=](analysis::Backend& /*backend*/, const plan::World& /*world*/) {
    const report::AnalysisReport report = report::energy_report(analysis::read_energies(xvg), xvg);
    return AnalysisOutput{report, dump(report.metrics)};
  };
}

}  // namespace molrun::commands
