#include "report/analyses/fold_reading.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "report/screen.hpp"

namespace molrun::report {
namespace {

// The bands of pLDDT are those of AlphaFold DB.
constexpr double confident_plddt = 70;
constexpr double low_plddt = 50;
constexpr std::size_t most_in_words = 4;  // chains, interfaces or ranges; the tables have all

// A stretch of residues of one chain whose pLDDT is in one band.
struct Region {
  std::size_t first = 0;  // in Structure::residues
  std::size_t last = 0;
  Trust trust = Trust::good;

  [[nodiscard]] std::size_t size() const { return last - first + 1; }
};

double mean_plddt_of(const analysis::Structure& structure, std::size_t first, std::size_t last) {
  double sum = 0;
  for (std::size_t i = first; i <= last; ++i) sum += structure.residues[i].plddt;
  return sum / static_cast<double>(last - first + 1);
}

// By the mean of five residues, so that a single dip does not split a domain.
std::vector<Region> regions_of(const analysis::Structure& structure, const analysis::Chain& chain) {
  std::vector<Region> regions;
  for (std::size_t i = chain.first; i < chain.end; ++i) {
    const double plddt =
        mean_plddt_of(structure, std::max(i, chain.first + 2) - 2, std::min(i + 2, chain.end - 1));
    const Trust trust = plddt >= confident_plddt ? Trust::good
                        : plddt >= low_plddt     ? Trust::caution
                                                 : Trust::poor;
    if (regions.empty() || regions.back().trust != trust) regions.push_back({i, i, trust});
    regions.back().last = i;
  }
  return regions;
}

std::string range_of(const analysis::Structure& structure, const Region& region) {
  const std::string& first = structure.residues[region.first].number;
  return region.size() == 1 ? first : first + "–" + structure.residues[region.last].number;
}

// The longest of the regions, in the order of the chain.
std::string ranges_of(const analysis::Structure& structure, std::vector<Region> regions) {
  const std::size_t count = regions.size();
  std::ranges::stable_sort(regions, std::greater(), &Region::size);
  regions.resize(std::min(count, most_in_words));
  std::ranges::sort(regions, {}, &Region::first);
  Strings ranges;
  for (const Region& region : regions) ranges.push_back(range_of(structure, region));
  const auto others = static_cast<std::int64_t>(count - regions.size());
  return join(ranges, ", ") + (others > 0 ? " and " + count_of(others, "shorter part") : "");
}

// Among pairs of the chain's confident residues, the share whose PAE is over 15 Å.
double share_unplaced(const analysis::FoldModel& model, const analysis::Chain& chain) {
  const auto side = static_cast<std::size_t>(std::lround(std::sqrt(model.pae_picture.size())));
  const std::size_t count = model.structure.residues.size();
  std::set<std::size_t> blocks;
  for (std::size_t i = chain.first; i < chain.end && side > 0; ++i) {
    if (model.structure.residues[i].plddt >= confident_plddt) blocks.insert(((i + 1) * side - 1) / count);
  }
  double unplaced = 0;
  for (const std::size_t row : blocks) {
    for (const std::size_t column : blocks) unplaced += model.pae_picture[row * side + column] > 15 ? 1 : 0;
  }
  return blocks.empty() ? 0 : unplaced / static_cast<double>(blocks.size() * blocks.size());
}

Finding chain_finding(const analysis::FoldModel& model, const analysis::Chain& chain) {
  std::map<Trust, std::vector<Region>> regions;
  std::size_t confident = 0;
  for (const Region& region : regions_of(model.structure, chain)) {
    regions[region.trust].push_back(region);
    if (region.trust == Trust::good) confident += region.size();
  }
  const std::size_t percent = 100 * confident / chain.size();
  Finding finding{"Chain " + chain.name,
                  percent >= 70   ? Trust::good
                  : percent >= 30 ? Trust::caution
                                  : Trust::poor,
                  confident == 0
                      ? fmt::format("None of its {} residues is predicted with confidence.", chain.size())
                      : fmt::format("Residues {} can be believed ({}% of its {}).",
                                    ranges_of(model.structure, regions[Trust::good]), percent, chain.size())};
  if (confident > 0 && regions.contains(Trust::poor)) {
    finding.text += " Ignore the shape of " + ranges_of(model.structure, regions[Trust::poor]) +
                    ", which may be disordered.";
  }
  if (share_unplaced(model, chain) > 0.2) {
    finding.trust = std::max(finding.trust, Trust::caution);
    finding.text += " How its confident parts lie to each other is uncertain.";
  }
  return finding;
}

// The residues of `chain` that touch `partner`. Those up to three apart count as one stretch, as on a helix.
std::string face_of(const analysis::FoldModel& model, std::size_t chain, std::size_t partner) {
  const std::vector<analysis::Residue>& residues = model.structure.residues;
  std::set<std::size_t> touching;
  for (const auto [a, b] : model.contacts) {
    if (residues[a].chain == chain && residues[b].chain == partner) touching.insert(a);
    if (residues[b].chain == chain && residues[a].chain == partner) touching.insert(b);
  }
  std::vector<Region> stretches;
  for (const std::size_t i : touching) {
    if (stretches.empty() || i > stretches.back().last + 4) stretches.push_back({i, i});
    stretches.back().last = i;
  }
  return model.structure.chains[chain].name + " " + ranges_of(model.structure, stretches);
}

Finding interface_finding(const analysis::FoldModel& model, const analysis::Interface& pair) {
  const std::vector<analysis::Chain>& chains = model.structure.chains;
  const auto iptm = pair.iptm || model.structure.molecules.size() > 2 ? pair.iptm : model.confidences.iptm;
  Finding finding{fmt::format("Interface {}–{}", chains[pair.first].name, chains[pair.second].name),
                  trust_in_interface(pair.ipsae, iptm)};
  if (finding.trust == Trust::note) {
    return {finding.topic, Trust::caution,
            fmt::format(
                "The chains touch, but without a PAE or an ipTM that cannot be judged well. Its pDockQ is "
                "{:.2f}, and under 0.23 suggests a wrong interface.",
                pair.pdockq)};
  }
  Strings scores;
  if (pair.ipsae) scores.push_back(fmt::format("ipSAE {:.2f}", *pair.ipsae));
  if (iptm) scores.push_back(fmt::format("ipTM {:.2f}", *iptm));
  if (finding.trust == Trust::poor) {
    finding.text =
        "The chains touch in the model, but that is unlikely to be right (" + join(scores, ", ") + ").";
    return finding;
  }
  finding.text =
      fmt::format("{} ({}). It is formed by {}, with {}.",
                  finding.trust == Trust::good ? "It can be believed" : "It is uncertain", join(scores, ", "),
                  face_of(model, pair.first, pair.second), face_of(model, pair.second, pair.first));
  return finding;
}

// An interface that most of the job's models do not find is in doubt, however well the best one scores it.
void add_agreement(const analysis::FoldJob& job, const analysis::Interface& pair, Finding& finding) {
  int judged = 0;
  int found = 0;
  for (const analysis::FoldModel& model : job.models) {
    Trust best = Trust::note;
    for (const analysis::Interface& other : model.interfaces) {
      const Trust trust = trust_in_interface(other.ipsae, other.iptm);
      const bool is_same_pair =
          std::minmax(other.first, other.second) == std::minmax(pair.first, pair.second);
      if (is_same_pair && trust != Trust::note) best = best == Trust::note ? trust : std::min(best, trust);
    }
    judged += best != Trust::note ? 1 : 0;
    found += best == Trust::good || best == Trust::caution ? 1 : 0;
  }
  if (finding.trust != Trust::good || 2 * found >= judged) return;
  finding.trust = Trust::caution;
  finding.text = replace_all(finding.text, "It can be believed", "The best model is confident") +
                 fmt::format(" But it is unlikely in {} of the {} models.", judged - found, judged);
}

// For each pair of chains that touch, each score in the better of its two directions; the best pairs first.
void add_interface_findings(const analysis::FoldJob& job, std::vector<Finding>& findings) {
  const analysis::FoldModel& model = job.models.front();
  std::vector<analysis::Interface> pairs = model.interfaces;
  std::ranges::stable_sort(pairs, std::greater(),
                           [](const auto& pair) { return std::pair(pair.ipsae, pair.pdockq); });
  std::set<std::pair<std::size_t, std::size_t>> seen;
  std::map<std::pair<std::size_t, std::size_t>, std::optional<double>> iptms;
  for (const analysis::Interface& pair : pairs) {
    std::optional<double>& highest = iptms[std::minmax(pair.first, pair.second)];
    highest = std::max(highest, pair.iptm);
  }
  for (analysis::Interface pair : pairs) {
    if (pair.first > pair.second) std::swap(pair.first, pair.second);
    pair.iptm = iptms.at({pair.first, pair.second});
    if (pair.contacts > 0 && seen.emplace(pair.first, pair.second).second && seen.size() <= most_in_words) {
      add_agreement(job, pair, findings.emplace_back(interface_finding(model, pair)));
    }
  }
  if (seen.size() > most_in_words) {
    findings.push_back(
        {"Other interfaces", Trust::note,
         fmt::format("{} more have lower scores; see interfaces.csv.", seen.size() - most_in_words)});
  } else if (seen.empty() && model.structure.chains.size() > 1) {
    findings.push_back({"Interfaces", Trust::poor, "No two chains touch, so the model shows no complex."});
  }
}

// A molecule that is no polymer is judged by its best ipTM with a polymer, where the engine gives that.
void add_ligand_findings(const analysis::FoldModel& model, std::vector<Finding>& findings) {
  const auto is_polymer = [&](std::size_t molecule) {
    return std::ranges::count(model.structure.chains, molecule, &analysis::Chain::molecule) > 0;
  };
  std::map<std::size_t, double> best;
  for (const auto& [pair, iptm] : model.confidences.pair_iptms) {
    if (pair.first < model.structure.molecules.size() && !is_polymer(pair.first) && is_polymer(pair.second)) {
      best[pair.first] = std::max(best[pair.first], iptm);
    }
  }
  for (std::size_t count = 0; const auto& [molecule, iptm] : best) {
    if (++count > most_in_words) return;
    const Trust trust = trust_in_interface(std::nullopt, iptm);
    findings.push_back({"Ligand " + model.structure.molecules[molecule], trust,
                        fmt::format("Its place is {} (ipTM {:.2f}).",
                                    trust == Trust::good      ? "predicted with confidence"
                                    : trust == Trust::caution ? "uncertain"
                                                              : "unlikely to be right",
                                    iptm)});
  }
}

Finding reference_finding(const analysis::FoldModel& model, const analysis::Accuracy& accuracy) {
  const bool has_fold = accuracy.tm_score > 0.5;
  Finding finding{
      "Reference", has_fold ? Trust::good : Trust::poor,
      fmt::format("The fold is {}that of the reference (TM-score {:.2f}; RMSD {:.1f} Å over {} residues).",
                  has_fold ? "" : "not ", accuracy.tm_score, accuracy.rmsd, accuracy.matched_residues)};
  if (2 * accuracy.matched_residues < model.structure.residues.size()) {
    finding.trust = std::max(finding.trust, Trust::caution);
    finding.text += " The reference covers less than half of the model, and says nothing of the rest.";
  }
  if (!model.dockq) return finding;
  const bool is_docked = *model.dockq >= 0.23;
  if (!is_docked) finding.trust = Trust::poor;
  finding.text += fmt::format(" The chains {}meet as they do there (best DockQ {:.2f}).",
                              is_docked ? "" : "do not ", *model.dockq);
  return finding;
}

const char* reading_of_plddt(double plddt) {
  if (plddt >= 90) return "very high: backbone and side chains are likely to be right";
  if (plddt >= confident_plddt) return "confident: the backbone is likely to be right";
  if (plddt >= low_plddt) {
    return "low: trust only the parts that are blue in the 3D view, or above 70 in the plot";
  }
  return "very low: the model says little, and much of the protein may be disordered";
}

const char* reading_of_iptm(double iptm) {
  if (iptm > 0.8) return "confident in how the chains meet";
  if (iptm >= 0.6) return "uncertain: the chains may or may not meet in this way";
  return "the chains' placement is likely to be wrong; long disordered tails lower it too, so see ipSAE";
}

}  // namespace

std::vector<Finding> model_findings(const analysis::FoldJob& job) {
  const analysis::FoldModel& model = job.models.front();
  const std::vector<analysis::Chain>& chains = model.structure.chains;
  std::vector<Finding> findings;
  for (const analysis::Chain& chain : std::span(chains).first(std::min(chains.size(), most_in_words))) {
    findings.push_back(chain_finding(model, chain));
  }
  if (chains.size() > most_in_words) {
    findings.push_back({"Other chains", Trust::note,
                        fmt::format("regions.csv has the other {}.", chains.size() - most_in_words)});
  }
  add_interface_findings(job, findings);
  add_ligand_findings(model, findings);
  if (model.clashes > most_clashes) {
    for (Finding& finding : findings) finding.trust = std::max(finding.trust, Trust::caution);
    findings.insert(findings.begin(),
                    {"Clashes", Trust::poor,
                     fmt::format("{} pairs of atoms overlap: distrust the model, whatever its scores say.",
                                 model.clashes)});
  }
  if (!std::ranges::all_of(model.rmsds, &std::optional<double>::has_value)) {
    findings.push_back(
        {"Models", Trust::caution,
         "They are not all of one sequence, so their order means little. These findings are of " +
             model.name + " alone."});
  }
  if (model.accuracy) findings.push_back(reference_finding(model, *model.accuracy));
  if (!job.alignments.empty()) {
    findings.push_back(
        alignment_finding(std::ranges::min(job.alignments, {}, &analysis::ChainAlignment::neff).neff));
  }
  return findings;
}

// Below about 30, AlphaFold's accuracy falls off (Jumper and others, Nature 596, 583).
Finding alignment_finding(double neff) {
  const bool is_deep = neff >= 30;
  return {
      "Alignment", is_deep ? Trust::good : Trust::caution,
      fmt::format(fmt::runtime(is_deep ? "Every chain has enough relatives: the lowest Neff is {:.0f}."
                                       : "A chain has few relatives (Neff {:.0f}, where 30 would be enough), "
                                         "which is when a prediction is least reliable."),
                  neff)};
}

Table readings_table(const analysis::FoldModel& model) {
  Table table{
      .header = {"score", "value", "reading"},
      .rows = {{"pLDDT", fmt::format("{:.1f}", model.mean_plddt), reading_of_plddt(model.mean_plddt)}}};
  const auto add = [&](const char* name, double score, const char* reading) {
    table.rows.push_back({name, fmt::format("{:.2f}", score), reading});
  };
  if (const auto ptm = model.confidences.ptm) {
    add("pTM", *ptm,
        *ptm > 0.5 ? "the overall fold is likely to be right"
                   : "the overall fold, or how its domains lie, is in doubt");
  }
  if (const auto iptm = iptm_of(model)) {
    add("ipTM", *iptm, reading_of_iptm(*iptm));
  }
  if (model.ipsae) {
    add("ipSAE", *model.ipsae,
        "of the best interface, from its confident residues alone: from 0.6 it can be believed, and under "
        "0.3 not");
  }
  return table;
}

Table regions_table(const analysis::FoldModel& model) {
  const analysis::Structure& structure = model.structure;
  Table table{.header = {"chain", "first", "last", "pLDDT", "reading"}};
  for (const analysis::Chain& chain : structure.chains) {
    for (const auto& [first, last, trust] : regions_of(structure, chain)) {
      table.rows.push_back({chain.name, structure.residues[first].number, structure.residues[last].number,
                            fmt::format("{:.0f}", mean_plddt_of(structure, first, last)),
                            trust == Trust::good      ? "confident"
                            : trust == Trust::caution ? "low"
                                                      : "very low"});
    }
  }
  return table;
}

}  // namespace molrun::report
