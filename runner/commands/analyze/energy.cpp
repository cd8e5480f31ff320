#include "commands/analyze/energy.hpp"

#include "report/analyses/energy_report.hpp"
#include "support/json.hpp"

namespace molrun {

Analysis energy_analysis(const fs::path& xvg) {
  return [=](Backend& /*backend*/, const World& /*world*/) {
    const AnalysisReport report = energy_report(read_energies(xvg), xvg);
    return AnalysisOutput{report, dump(report.metrics)};
  };
}

}  // namespace molrun
