#include "analysis/fold/interfaces.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace molrun::analysis {
namespace {

constexpr float lis_cutoff = 12;

// The compiler may not reorder a sum of floats, so this keeps several, which it can add as one vector.
template <typename Term>
double sum_over(std::span<const float> values, Term term) {
  std::array<float, 16> lanes{};
  for (; values.size() >= lanes.size(); values = values.subspan(lanes.size())) {
#pragma GCC unroll 1
    for (std::size_t k = 0; k < lanes.size(); ++k) lanes[k] += term(values[k]);
  }
  double sum = std::accumulate(lanes.begin(), lanes.end(), 0.0);
  for (const float value : values) sum += term(value);
  return sum;
}

// The square of the TM-score's d0 for so many residues.
float squared_scale(double residues, bool has_nucleic) {
  const double scale =
      std::max(has_nucleic ? 2.0 : 1.0, 1.24 * std::cbrt(std::max(residues, 26.0) - 15) - 1.8);
  return static_cast<float>(scale * scale);
}

float tm_term(float error, float scale_squared) { return scale_squared / (scale_squared + error * error); }

}  // namespace

InterfaceScorer::InterfaceScorer(const Structure& structure, std::span<const PointPair> contacts,
                                 double pae_cutoff)
    : structure_(structure),
      pae_cutoff_(static_cast<float>(pae_cutoff)),
      partners_(structure.residues.size()) {
  for (const auto [i, j] : contacts) {
    partners_[i].push_back(j);
    partners_[j].push_back(i);
  }
}

void InterfaceScorer::add_pae_row(std::size_t residue, std::span<const float> row) {
  const std::vector<Chain>& chains = structure_.chains;
  sums_.resize(chains.size() * chains.size());
  const std::size_t first = structure_.residues[residue].chain;
  const auto sums = std::span(sums_).subspan(first * chains.size(), chains.size());
  for (const std::size_t other : partners_[residue]) {
    sums[structure_.residues[other].chain].contact_sum += tm_term(row[other], 100);
  }
  for (std::size_t second = 0; second < chains.size(); ++second) {
    if (second == first) continue;
    const auto errors = row.subspan(chains[second].first, chains[second].size());
    const bool has_nucleic = chains[first].is_nucleic || chains[second].is_nucleic;
    const auto count_below = [&](float cutoff) {
      return sum_over(errors, [=](float error) { return error < cutoff ? 1.0F : 0.0F; });
    };
    const auto tm_sum_below = [&](float cutoff, double residues) {
      return sum_over(errors, [cutoff, scale = squared_scale(residues, has_nucleic)](float error) {
        return (error < cutoff ? 1.0F : 0.0F) * tm_term(error, scale);
      });
    };
    PaeSums& pair = sums[second];
    const auto both_chains = static_cast<double>(chains[first].size() + errors.size());
    pair.iptm = std::max(pair.iptm, tm_sum_below(INFINITY, both_chains) / static_cast<double>(errors.size()));
    if (const double sure = count_below(pae_cutoff_); sure > 0) {
      pair.ipsae = std::max(pair.ipsae, tm_sum_below(pae_cutoff_, sure) / sure);
    }
    pair.lis_count += count_below(lis_cutoff);
    pair.lis_sum +=
        sum_over(errors, [](float error) { return error < lis_cutoff ? lis_cutoff - error : 0.0F; });
  }
}

std::vector<Interface> InterfaceScorer::interfaces() const {
  const std::vector<Residue>& residues = structure_.residues;
  const std::size_t chains = structure_.chains.size();
  struct Contacts {
    std::size_t count = 0;
    std::set<std::size_t> residues;
  };
  std::map<std::pair<std::size_t, std::size_t>, Contacts> between;
  for (std::size_t i = 0; i < residues.size(); ++i) {
    for (const std::size_t j : partners_[i]) {
      Contacts& contacts = between[{residues[i].chain, residues[j].chain}];
      ++contacts.count;
      contacts.residues.insert({i, j});
    }
  }
  std::vector<Interface> interfaces;
  for (std::size_t k = 0; k < chains * chains; ++k) {
    if (k / chains == k % chains) continue;
    Interface& pair = interfaces.emplace_back(Interface{k / chains, k % chains});
    if (!sums_.empty()) {
      pair.pdockq2 = 0;
      pair.ipsae = sums_[k].ipsae;
      pair.lis = sums_[k].lis_sum / lis_cutoff / std::max(sums_[k].lis_count, 1.0);
      pair.pae_iptm = sums_[k].iptm;
    }
    const auto found = between.find({pair.first, pair.second});
    if (found == between.end()) continue;
    pair.contacts = found->second.count;
    double plddt = 0;
    for (const std::size_t i : found->second.residues) plddt += residues[i].side_plddt;
    plddt /= static_cast<double>(found->second.residues.size());
    const auto count = static_cast<double>(pair.contacts);
    pair.pdockq = 0.724 / (1 + std::exp(-0.052 * (plddt * std::log10(count) - 152.611))) + 0.018;
    if (sums_.empty()) continue;
    pair.pdockq2 = 1.31 / (1 + std::exp(-0.075 * (plddt * sums_[k].contact_sum / count - 84.733))) + 0.005;
  }
  return interfaces;
}

}  // namespace molrun::analysis
