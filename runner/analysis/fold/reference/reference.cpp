#include "analysis/fold/reference/reference.hpp"

#include <algorithm>

namespace molrun::analysis {
namespace {

// Up to so many mappings, all are tried: those of four identical chains, and for the cheaper DockQ of seven.
constexpr std::size_t most_tm_mappings = 24;
constexpr std::size_t most_dockq_mappings = 5040;
constexpr std::size_t most_swapped_matches = 1024;

// One mapping's points, and their TM-score so far.
struct TmTrial {
  ChainMapping mapping;
  MatchedPoints points;
  std::size_t length = 0;
  double d0 = 0;
  Fit fit;
  double score = 0;
};

// A quick score, from the fit of everything and from those of a few single chains.
TmTrial start_tm_trial(const ChainMapping& mapping, const Structure& model, const Structure& reference) {
  TmTrial trial{mapping, points_of(mapping, model, reference)};
  std::vector<Fit> starts{trial.points.fit()};
  bool is_nucleic = true;
  for (std::size_t first = 0; const ChainMatch* match : mapping) {
    trial.length += reference.chains[match->reference].size();
    is_nucleic = is_nucleic && reference.chains[match->reference].is_nucleic;
    if (starts.size() <= 4) starts.push_back(trial.points.fit(first, match->residues->pairs.size()));
    first += match->residues->pairs.size();
  }
  trial.d0 = tm_d0(trial.length, is_nucleic);
  for (const Fit& start : starts) {
    const Fit fit = trial.points.refined(start, trial.d0, 3);
    const double score = trial.points.tm_sum_after(fit, trial.d0) / static_cast<double>(trial.length);
    if (score > trial.score) std::tie(trial.score, trial.fit) = std::tie(score, fit);
  }
  return trial;
}

TmTrial best_tm_trial(const std::vector<ChainMapping>& mappings, const Structure& model,
                      const Structure& reference) {
  std::vector<TmTrial> trials;
  std::size_t most_points = 0;
  for (const ChainMapping& mapping : mappings) {
    most_points = std::max(
        most_points, trials.emplace_back(start_tm_trial(mapping, model, reference)).points.model.size());
  }
  // A short piece of a chain must not win over the whole, only because it is easier to fit.
  std::erase_if(trials,
                [&](const TmTrial& trial) { return 10 * trial.points.model.size() < 7 * most_points; });
  std::ranges::stable_sort(trials, std::greater(), &TmTrial::score);
  // The full search gains little on a large structure, and takes long.
  trials.resize(std::min(trials.size(), std::clamp<std::size_t>(6000 / most_points, 2, most_tm_mappings)));
  for (TmTrial& trial : trials) {
    trial.score = best_tm_sum(trial.points, trial.d0, trial.fit) / static_cast<double>(trial.length);
  }
  return std::ranges::max(trials, {}, &TmTrial::score);
}

// Visits each two matches, in the order of the reference's chains.
template <typename Visit>
void for_each_pair(const ChainMapping& mapping, const Visit& visit) {
  for (const ChainMatch* first : mapping) {
    for (const ChainMatch* second : mapping) {
      if (first->reference < second->reference) visit(*first, *second);
    }
  }
}

}  // namespace

Reference::Reference(const fs::path& file) : structure_(read_structure(file, StructureRole::reference)) {
  for (std::size_t i = 0; i < structure_.chains.size(); ++i) {
    chains_by_sequence_[chain_sequence(structure_, structure_.chains[i])].push_back(i);
  }
}

std::optional<Accuracy> Reference::compare(const Structure& model, std::vector<Interface>& interfaces) const {
  const std::vector<ChainMatch> matches = matches_for(model);
  if (matches.empty()) return std::nullopt;
  std::vector<ChainMapping> mappings = all_mappings(matches, most_tm_mappings);
  if (mappings.empty()) mappings = mappings_by_superposition(matches, model, structure_);
  const ChainMapping docked = add_dockqs(model, matches, mappings, interfaces);
  if (std::ranges::count(mappings, docked) == 0) mappings.push_back(docked);

  const TmTrial best = best_tm_trial(mappings, model, structure_);
  Accuracy accuracy{.tm_score = best.score,
                    .lddt = lddt_of(best.points),
                    .rmsd = best.points.rmsd_after(best.points.fit()),
                    .matched_residues = best.points.model.size(),
                    .reference_residues = best.length,
                    .fit = best.points.refined(best.fit, best.d0, 10)};
  accuracy.reference_chains.resize(model.chains.size());
  for (const ChainMatch* match : best.mapping) {
    accuracy.identical_residues += match->residues->identical;
    accuracy.reference_chains[match->model] = structure_.chains[match->reference].name;
  }
  return accuracy;
}

std::vector<ChainMatch> Reference::matches_for(const Structure& model) const {
  const std::lock_guard lock(mutex_);
  std::vector<ChainMatch> matches;
  for (std::size_t chain = 0; chain < model.chains.size(); ++chain) {
    const ChainSequence sequence = chain_sequence(model, model.chains[chain]);
    std::vector<SequenceMatch>& aligned = alignments_[sequence];
    aligned.reserve(chains_by_sequence_.size());  // so that they stay where they are
    for (std::size_t k = 0; const auto& [other, copies] : chains_by_sequence_) {
      if (k == aligned.size()) aligned.push_back(match_sequences(sequence, other));
      const SequenceMatch& residues = aligned[k++];
      if (residues.pairs.empty()) continue;
      for (const std::size_t copy : copies) matches.push_back({chain, copy, &residues});
    }
  }
  drop_worse_matches(matches);
  return matches;
}

const NativeInterface& Reference::interface_between(std::size_t first, std::size_t second) const {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = interfaces_.try_emplace({first, second});
  if (is_new) {
    entry->second = native_interface(structure_, structure_.chains[first], structure_.chains[second]);
  }
  return entry->second;
}

ChainMapping Reference::add_dockqs(const Structure& model, const std::vector<ChainMatch>& matches,
                                   const std::vector<ChainMapping>& likely,
                                   std::vector<Interface>& interfaces) const {
  std::map<std::pair<const ChainMatch*, const ChainMatch*>, double> known;
  const auto score = [&](const ChainMatch& first, const ChainMatch& second) -> std::optional<double> {
    const NativeInterface& native = interface_between(first.reference, second.reference);
    if (native.contacts.empty()) return std::nullopt;
    const auto [entry, is_new] = known.try_emplace({&first, &second});
    if (is_new) entry->second = dockq_of(model, structure_, native, first, second);
    return entry->second;
  };
  const auto total = [&](const ChainMapping& mapping) {
    double sum = 0;
    for_each_pair(mapping, [&](const ChainMatch& a, const ChainMatch& b) { sum += score(a, b).value_or(0); });
    return sum;
  };
  const std::vector<ChainMapping> all = all_mappings(matches, most_dockq_mappings);
  ChainMapping best = std::ranges::max(all.empty() ? likely : all, {}, total);
  if (all.empty() && matches.size() <= most_swapped_matches) best = improved_by_swaps(best, matches, total);

  std::map<std::pair<std::size_t, std::size_t>, std::optional<double>> by_chains;
  for_each_pair(best, [&](const ChainMatch& a, const ChainMatch& b) {
    by_chains[std::minmax(a.model, b.model)] = score(a, b);
  });
  for (Interface& pair : interfaces) pair.dockq = by_chains[std::minmax(pair.first, pair.second)];
  return best;
}

}  // namespace molrun::analysis
