#include "workloads/fold/reading.hpp"

#include <fmt/core.h>

#include <cmath>

namespace molrun::workloads {
namespace {

// The bands of AlphaFold DB.
const char* reading_of_plddt(double plddt) {
  if (plddt >= 90) return "very high: backbone and side chains are likely to be right";
  if (plddt >= 70) return "confident: the backbone is likely to be right";
  if (plddt >= 50) return "low: trust only the parts that are blue in the 3D view, or above 70 in the plot";
  return "very low: the model says little, and much of the protein may be disordered";
}

// Those of the AlphaFold Server.
const char* reading_of_iptm(double iptm) {
  if (iptm > 0.8) return "confident in how the chains meet";
  if (iptm >= 0.6) return "uncertain: the chains may or may not meet in this way";
  return "the chains' placement is likely to be wrong; long disordered tails lower it too, so see ipSAE";
}

}  // namespace

void add_reading(const Values& scores, std::optional<double> least_neff, const std::string& best_model,
                 plan::Work& work) {
  const auto score = [&](const char* name) { return number_in(scores, name); };
  Table table{.header = {"score", "value", "reading"}};
  Strings headline;
  const auto add = [&](const char* label, const std::string& value, const std::string& reading) {
    table.rows.push_back({label, value, reading});
    headline.push_back(label + (" " + value));
  };
  // AlphaFold 3 draws its own line there.
  if (const auto clashes = score("clashes"); clashes > 100) {
    add("clashes", fmt::format("{:.0f}", *clashes),
        "atoms overlap throughout: distrust the model, whatever the scores below say");
  }
  const double plddt = score("mean_plddt").value_or(0);
  add("pLDDT", fmt::format("{:.1f}", plddt), reading_of_plddt(plddt));
  if (const auto ptm = score("ptm")) {
    add("pTM", fmt::format("{:.2f}", *ptm),
        *ptm > 0.5 ? "the overall fold is likely to be right"
                   : "the overall fold, or how its domains lie, is in doubt");
  }
  // In a screen, only the interface between bait and prey counts.
  const auto iptm = score("iptm_between") ? score("iptm_between") : score("iptm");
  if (iptm) add("ipTM", fmt::format("{:.2f}", *iptm), reading_of_iptm(*iptm));
  if (const auto ipsae = score("ipsae")) {
    add("ipSAE", fmt::format("{:.2f}", *ipsae),
        "of the best interface, from its confident residues alone: 0 is no sign of one, and 1 is certainty");
  }
  if (const auto tm_score = score("tm_score")) {
    add("TM-score", fmt::format("{:.2f}", *tm_score),
        *tm_score > 0.5 ? "the fold is that of the reference" : "the fold is not that of the reference");
  }
  if (const auto dockq = score("dockq")) {
    add("DockQ", fmt::format("{:.2f}", *dockq),
        *dockq >= 0.23 ? "the chains meet as in the reference"
                       : "the chains do not meet as in the reference");
  }
  if (least_neff) {
    table.rows.push_back(
        {"Neff", fmt::format("{:.0f}", *least_neff),
         least_neff < 30 ? "few relatives of a chain were found, which is when a prediction is least reliable"
                         : "relatives enough of every chain were found"});
    work.metrics["neff"] = std::round(*least_neff * 10) / 10;
  }
  work.headline = join(headline, ", ") + "; the best model is " + best_model;
  work.sections.push_back({.title = "Can I trust this model?",
                           .note = "In the 3D view, pLDDT is dark blue from 90, light blue from 70, yellow "
                                   "from 50, and orange below.",
                           .table = table,
                           .structure = best_model});
  for (const char* name : {"mean_plddt", "ptm", "ipsae", "tm_score", "lddt", "rmsd", "dockq"}) {
    if (const auto value = score(name)) work.metrics[name] = std::round(*value * 1e4) / 1e4;
  }
  if (iptm) work.metrics["iptm"] = std::round(*iptm * 1e4) / 1e4;
}

}  // namespace molrun::workloads
