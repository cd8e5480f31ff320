#include "workloads/fold/reading.hpp"

#include <fmt/core.h>

#include <cmath>

#include "report/analyses/fold_reading.hpp"
#include "report/screen.hpp"

namespace molrun::workloads {

void add_reading(const Values& scores, std::optional<double> least_neff, const std::string& best_model,
                 plan::Work& work) {
  const auto score = [&](const char* name) { return number_in(scores, name); };
  // In a screen, only the interface between bait and prey counts.
  const auto iptm = score("iptm_between") ? score("iptm_between") : score("iptm");
  Strings headline;
  for (const auto& [format, value] :
       {std::pair("clashes {:.0f}",
                  score("clashes") > report::most_clashes ? score("clashes") : std::nullopt),
        {"pLDDT {:.1f}", score("mean_plddt")},
        {"pTM {:.2f}", score("ptm")},
        {"ipTM {:.2f}", iptm},
        {"ipSAE {:.2f}", score("ipsae")},
        {"TM-score {:.2f}", score("tm_score")},
        {"DockQ {:.2f}", score("dockq")}}) {
    if (value) headline.push_back(fmt::format(fmt::runtime(format), *value));
  }
  work.headline = join(headline, ", ") + "; the best model is " + best_model;
  if (least_neff) {
    work.sections.push_back({.findings = {report::alignment_finding(*least_neff)}});
    work.metrics["neff"] = std::round(*least_neff * 10) / 10;
  }
  for (const char* name : {"mean_plddt", "ptm", "ipsae", "tm_score", "lddt", "rmsd", "dockq"}) {
    if (const auto value = score(name)) work.metrics[name] = std::round(*value * 1e4) / 1e4;
  }
  if (iptm) work.metrics["iptm"] = std::round(*iptm * 1e4) / 1e4;
}

}  // namespace molrun::workloads
