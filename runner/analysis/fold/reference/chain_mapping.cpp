#include "analysis/fold/reference/chain_mapping.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace molrun::analysis {
namespace {

double identity_of(const ChainMatch& match) {
  return static_cast<double>(match.residues->identical) / static_cast<double>(match.residues->pairs.size());
}

bool shares_chain(const ChainMatch& a, const ChainMatch& b) {
  return a.model == b.model || a.reference == b.reference;
}

// Takes the matches from the highest score down, unless one of their chains is taken.
ChainMapping greedy_mapping(const std::vector<ChainMatch>& matches, const std::vector<double>& scores) {
  std::vector<std::size_t> order(matches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return scores[i]; });
  ChainMapping mapping;
  for (const std::size_t i : order) {
    if (std::ranges::none_of(mapping,
                             [&](const ChainMatch* taken) { return shares_chain(*taken, matches[i]); })) {
      mapping.push_back(&matches[i]);
    }
  }
  std::ranges::sort(mapping, {}, &ChainMatch::model);
  return mapping;
}

// Goes through the model's chains, and gives each a free chain of the reference or none.
struct MappingEnumerator {
  std::vector<ChainMapping> choices;  // for each chain of the model that has any
  std::size_t least_size = 0;
  std::size_t steps_left = 0;
  ChainMapping current;
  std::vector<ChainMapping> found;

  void extend(std::size_t chain) {
    if (steps_left == 0 || current.size() + choices.size() - chain < least_size) return;
    --steps_left;
    if (chain == choices.size()) return found.push_back(current);
    for (const ChainMatch* match : choices[chain]) {
      if (std::ranges::count(current, match->reference, &ChainMatch::reference) > 0) continue;
      current.push_back(match);
      extend(chain + 1);
      current.pop_back();
    }
    extend(chain + 1);
  }
};

// The mapping with this match in it. The two chains that lose their partners get each other, if they match.
ChainMapping with_match(const ChainMapping& mapping, const ChainMatch& added,
                        const std::vector<ChainMatch>& matches) {
  ChainMapping changed{&added};
  std::optional<std::size_t> model;
  std::optional<std::size_t> reference;
  for (const ChainMatch* match : mapping) {
    if (!shares_chain(*match, added)) changed.push_back(match);
    if (match->model == added.model) reference = match->reference;
    if (match->reference == added.reference) model = match->model;
  }
  for (const ChainMatch& match : matches) {
    if (match.model == model && match.reference == reference && &match != &added) changed.push_back(&match);
  }
  std::ranges::sort(changed, {}, &ChainMatch::model);
  return changed;
}

}  // namespace

void drop_worse_matches(std::vector<ChainMatch>& matches) {
  std::map<std::size_t, std::vector<ChainMatch>> by_model;
  std::map<std::size_t, std::vector<ChainMatch>> by_reference;
  for (const ChainMatch& match : matches) {
    by_model[match.model].push_back(match);
    by_reference[match.reference].push_back(match);
  }
  std::erase_if(matches, [&](const ChainMatch& match) {
    const auto is_better = [&](const ChainMatch& other) {
      return identity_of(other) > identity_of(match) + 0.1 &&
             10 * other.residues->identical >= 9 * match.residues->identical;
    };
    return std::ranges::any_of(by_model[match.model], is_better) ||
           std::ranges::any_of(by_reference[match.reference], is_better);
  });
}

MatchedPoints points_of(const ChainMapping& mapping, const Structure& model, const Structure& reference) {
  MatchedPoints points;
  for (const ChainMatch* match : mapping) {
    const Chain& chain = model.chains[match->model];
    const auto atom = chain.is_nucleic ? &Residue::side : &Residue::anchor;
    for (const auto [i, j] : match->residues->pairs) {
      points.model.push_back(model.residues[chain.first + i].*atom);
      points.reference.push_back(reference.residues[reference.chains[match->reference].first + j].*atom);
    }
  }
  return points;
}

std::vector<ChainMapping> all_mappings(const std::vector<ChainMatch>& matches, std::size_t most) {
  MappingEnumerator enumerator{
      .least_size = greedy_mapping(matches, std::vector<double>(matches.size())).size(),
      .steps_left = 20 * most + matches.size()};
  std::map<std::size_t, ChainMapping> by_model;
  for (const ChainMatch& match : matches) by_model[match.model].push_back(&match);
  for (const auto& [chain, choices] : by_model) enumerator.choices.push_back(choices);
  enumerator.extend(0);
  if (enumerator.steps_left == 0 || enumerator.found.size() > most) return {};
  return enumerator.found;
}

std::vector<ChainMapping> mappings_by_superposition(const std::vector<ChainMatch>& matches,
                                                    const Structure& model, const Structure& reference) {
  constexpr double d0 = 8;  // generous, since a chain that is some way off still belongs to its partner
  std::vector<MatchedPoints> points;
  std::size_t total = 0;
  for (const ChainMatch& match : matches) {
    total += points.emplace_back(points_of({&match}, model, reference)).model.size();
  }
  // The longest chains give the surest fits. Large assemblies can afford fewer tries.
  std::vector<std::size_t> seeds(matches.size());
  std::iota(seeds.begin(), seeds.end(), 0);
  std::ranges::stable_sort(seeds, std::greater(),
                           [&](std::size_t i) { return model.chains[matches[i].model].size(); });
  seeds.resize(std::min(seeds.size(), std::clamp<std::size_t>(50'000'000 / total, 4, 200)));
  std::set<ChainMapping> mappings;
  std::vector<double> scores(matches.size());
  for (const std::size_t seed : seeds) {
    Fit fit = points[seed].refined(points[seed].fit(), d0, 2);
    for (int round = 0; round < 3; ++round) {
      std::ranges::transform(points, scores.begin(),
                             [&](const MatchedPoints& each) { return each.tm_sum_after(fit, d0); });
      const ChainMapping mapping = greedy_mapping(matches, scores);
      if (!mappings.insert(mapping).second) break;
      fit = points_of(mapping, model, reference).refined(fit, d0, 3);
    }
  }
  return {mappings.begin(), mappings.end()};
}

ChainMapping improved_by_swaps(ChainMapping mapping, const std::vector<ChainMatch>& matches,
                               const std::function<double(const ChainMapping&)>& score_of) {
  double best = score_of(mapping);
  for (double before = -1; best > before;) {
    before = best;
    for (const ChainMatch& match : matches) {
      const ChainMapping changed = with_match(mapping, match, matches);
      if (changed.size() < mapping.size()) continue;
      if (const double score = score_of(changed); score > best + 1e-9) {
        std::tie(best, mapping) = std::tie(score, changed);
      }
    }
  }
  return mapping;
}

}  // namespace molrun::analysis
