#include "analysis/fold/interfaces.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace molrun::analysis {
namespace {

double tm_term(double error, double scale) { return 1 / (1 + error * error / (scale * scale)); }

// Of the first chain's residues, the best TM-score over those of the second that it places within the
// cut-off.
double ipsae_of(const Chain& first, const Chain& second, std::span<const float> pae, std::size_t size,
                double cutoff) {
  double best = 0;
  for (std::size_t i = first.first; i < first.end; ++i) {
    const auto row = pae.subspan(i * size + second.first, second.end - second.first);
    const auto is_sure = [limit = static_cast<float>(cutoff)](float error) { return error < limit; };
    const auto count = static_cast<double>(std::ranges::count_if(row, is_sure));
    const double scale =
        std::max(first.is_nucleic || second.is_nucleic ? 2.0 : 1.0, 1.24 * std::cbrt(count - 15) - 1.8);
    double sum = 0;
    for (const float error : row) sum += is_sure(error) ? tm_term(error, scale) : 0;
    if (count > 0) best = std::max(best, sum / count);
  }
  return best;
}

double lis_of(const Chain& first, const Chain& second, std::span<const float> pae, std::size_t size) {
  constexpr double cutoff = 12;
  double sum = 0;
  double count = 0;
  for (std::size_t i = first.first; i < first.end; ++i) {
    for (const float error : pae.subspan(i * size + second.first, second.end - second.first)) {
      if (error > cutoff) continue;
      sum += 1 - error / cutoff;
      ++count;
    }
  }
  return count > 0 ? sum / count : 0;
}

void score_contacts(Interface& interface, const std::vector<PointPair>& contacts, const Structure& structure,
                    std::span<const float> pae) {
  interface.contacts = contacts.size();
  if (!pae.empty()) interface.pdockq2 = 0;
  if (contacts.empty()) return;
  const auto count = static_cast<double>(contacts.size());
  std::set<std::size_t> residues;
  double placed = 0;
  for (const auto [i, j] : contacts) {
    residues.insert({i, j});
    if (!pae.empty()) placed += tm_term(pae[i * structure.residues.size() + j], 10) / count;
  }
  double plddt = 0;
  for (const std::size_t i : residues) {
    plddt += structure.residues[i].side_plddt / static_cast<double>(residues.size());
  }
  interface.pdockq = 0.724 / (1 + std::exp(-0.052 * (plddt * std::log10(count) - 152.611))) + 0.018;
  if (!pae.empty()) interface.pdockq2 = 1.31 / (1 + std::exp(-0.075 * (plddt * placed - 84.733))) + 0.005;
}

}  // namespace

std::vector<Interface> score_interfaces(const Structure& structure, std::span<const PointPair> contacts,
                                        std::span<const float> pae, double pae_cutoff) {
  const auto& [chains, residues, atoms, tokens] = structure;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<PointPair>> between;
  for (const auto [i, j] : contacts) {
    between[{residues[i].chain, residues[j].chain}].push_back({i, j});
    between[{residues[j].chain, residues[i].chain}].push_back({j, i});
  }
  std::vector<Interface> interfaces;
  for (std::size_t first = 0; first < chains.size(); ++first) {
    for (std::size_t second = 0; second < chains.size(); ++second) {
      if (first == second) continue;
      Interface& interface = interfaces.emplace_back(Interface{first, second});
      score_contacts(interface, between[{first, second}], structure, pae);
      if (pae.empty()) continue;
      interface.ipsae = ipsae_of(chains[first], chains[second], pae, residues.size(), pae_cutoff);
      interface.lis = lis_of(chains[first], chains[second], pae, residues.size());
    }
  }
  return interfaces;
}

}  // namespace molrun::analysis
