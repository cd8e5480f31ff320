#include "report/screen.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace molrun::report {

// The bands of ipTM are the AlphaFold Server's. Those of ipSAE are a rule of thumb. Disordered tails lower
// ipTM and not ipSAE, so a high ipSAE is enough, and a high ipTM counts only if ipSAE does not contradict it.
Trust trust_in_interface(std::optional<double> ipsae, std::optional<double> iptm) {
  if (!ipsae && !iptm) return Trust::note;
  if (ipsae >= 0.6 || (iptm > 0.8 && ipsae.value_or(1) >= 0.3)) return Trust::good;
  return ipsae >= 0.3 || iptm >= 0.6 ? Trust::caution : Trust::poor;
}

std::optional<double> agreement_of(const std::vector<Trust>& interfaces) {
  const auto judged =
      static_cast<double>(std::ssize(interfaces) - std::ranges::count(interfaces, Trust::note));
  if (judged < 2) return std::nullopt;
  return 1 - static_cast<double>(std::ranges::count(interfaces, Trust::poor)) / judged;
}

Trust trust_in(const ScreenEntry& entry) {
  const Trust of_fold = entry.plddt >= 70 ? Trust::good : entry.plddt >= 50 ? Trust::caution : Trust::poor;
  const Trust trust = entry.ipsae || entry.iptm ? trust_in_interface(entry.ipsae, entry.iptm) : of_fold;
  const bool is_in_doubt = entry.clashes > most_clashes || entry.agreement.value_or(1) < 0.5;
  return is_in_doubt ? std::max(trust, Trust::caution) : trust;
}

std::string reading_of(const ScreenEntry& entry) {
  const Trust trust = trust_in(entry);
  const std::string word = trust == Trust::good      ? "confident"
                           : trust == Trust::caution ? "uncertain"
                                                     : "unlikely";
  return entry.ipsae || entry.iptm ? word : word + " fold";
}

Finding no_alignment_finding() {
  return {"Alignment", Trust::caution,
          "A chain was predicted without an alignment. For a natural protein that is far less reliable, "
          "whatever the scores say."};
}

std::vector<Finding> screen_findings(const Screen& screen) {
  const ScreenEntry& best = screen.entries.at(0);
  const bool has_interface = best.ipsae || best.iptm;
  Strings scores;
  if (best.ipsae) scores.push_back(fmt::format("ipSAE {:.2f}", *best.ipsae));
  if (best.iptm) scores.push_back(fmt::format("ipTM {:.2f}", *best.iptm));
  scores.push_back(fmt::format("pLDDT {:.0f}", best.plddt));
  const Trust trust = trust_in(best);
  const char* verdict = trust == Trust::good      ? "can be believed"
                        : trust == Trust::caution ? "is uncertain"
                                                  : "is unlikely to be right";
  const char* reason = trust != Trust::caution            ? ""
                       : best.clashes > most_clashes      ? ": many of its atoms overlap"
                       : best.agreement.value_or(1) < 0.5 ? ": most of its models do not find it"
                                                          : "";
  const auto ties = std::ranges::count_if(screen.entries,
                                          [&](const ScreenEntry& entry) {
                                            return std::tie(entry.ipsae, entry.iptm, entry.plddt) ==
                                                   std::tie(best.ipsae, best.iptm, best.plddt);
                                          }) -
                    1;
  // Single chains among complexes are no hits, and are not counted.
  const auto count = [&](Trust wanted) {
    return std::ranges::count_if(screen.entries, [&](const ScreenEntry& entry) {
      return (entry.ipsae || entry.iptm) == has_interface && trust_in(entry) == wanted;
    });
  };
  const auto [good, caution, poor] =
      std::array{count(Trust::good), count(Trust::caution), count(Trust::poor)};
  return {
      {has_interface ? "Best hit" : "Best model", trust,
       fmt::format("{} ranks first{}, with {}. Its {} {}{}.", best.name,
                   ties > 0 ? " (tied with " + count_of(ties, "other") + ")" : "", join(scores, ", "),
                   has_interface ? "interface" : "fold", verdict, reason)},
      {has_interface ? "All interfaces" : "All folds", Trust::note,
       fmt::format(
           "Of {}: {} confident, {} uncertain and {} unlikely.{}", good + caution + poor, good, caution, poor,
           has_interface ? " A confident pair is a candidate to test, and an unlikely one may still bind."
                         : "")}};
}

}  // namespace molrun::report
