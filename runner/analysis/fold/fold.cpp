#include "analysis/fold/fold.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/kernels/packing.hpp"
#include "analysis/kernels/pair_search.hpp"
#include "analysis/parallel.hpp"
#include "analysis/statistics.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

constexpr float clash_distance = 2.2F;  // below which the PDB lists a close contact
constexpr std::size_t picture_side = 280;

template <typename Item>
std::vector<Vec3> positions_of(const std::vector<Item>& items, Vec3 Item::*position) {
  std::vector<Vec3> positions(items.size());
  std::ranges::transform(items, positions.begin(), position);
  return positions;
}

std::vector<PointPair> pairs_within(const std::vector<Vec3>& positions, float cutoff, Backend& backend) {
  const PairSearch search = search_within(positions, cutoff);
  return close_atoms(search, backend.for_distances(candidates_of(search)));
}

// Neighbours in a chain are bonded, and so may two sulphurs be.
std::size_t count_clashes(const Structure& structure, Backend& backend) {
  const auto is_clash = [&](PointPair pair) {
    const HeavyAtom& a = structure.atoms[pair.first];
    const HeavyAtom& b = structure.atoms[pair.second];
    const bool are_neighbours = b.residue - a.residue <= 1 &&
                                structure.residues[a.residue].chain == structure.residues[b.residue].chain;
    return !are_neighbours && !(a.is_sulphur && b.is_sulphur);
  };
  return static_cast<std::size_t>(std::ranges::count_if(
      pairs_within(positions_of(structure.atoms, &HeavyAtom::position), clash_distance, backend), is_clash));
}

// AlphaFold 3's is by token.
void keep_to_residues(Confidences& confidences, const Structure& structure, const ModelFiles& files) {
  const std::size_t size = structure.residues.size();
  if (confidences.pae.empty() || confidences.size == size) return;
  if (confidences.size != structure.tokens) {
    fail(Fault::usage,
         fmt::format("{} has {} residues, but the PAE that goes with it has {} rows",
                     files.structures.front().string(), size, confidences.size),
         "one of the files is cut short, or they are of different predictions");
  }
  auto kept = confidences.pae.begin();
  for (const Residue& row : structure.residues) {
    for (const Residue& column : structure.residues) {
      *kept++ = confidences.pae[row.token * confidences.size + column.token];
    }
  }
  confidences.pae.resize(size * size);
  confidences.size = size;
}

FoldModel read_model(const ModelFiles& files, double pae_cutoff, Backend& backend) {
  FoldModel model{files.name, files.structures.front(), read_structure(files.structures.front()),
                  files.listed};
  Structure& structure = model.structure;
  Confidences& confidences = model.confidences;
  for (const fs::path& file : files.confidences) read_confidences(file, confidences);
  keep_to_residues(confidences, structure, files);
  model.is_ranked = files.rank || confidences.ranking_score;

  for (const Residue& residue : structure.residues) model.mean_plddt += residue.plddt;
  model.mean_plddt /= static_cast<double>(structure.residues.size());
  model.clashes = count_clashes(structure, backend);
  structure.atoms = std::vector<HeavyAtom>();
  model.contacts = pairs_within(positions_of(structure.residues, &Residue::side), contact_distance, backend);
  std::erase_if(model.contacts, [&](PointPair pair) {
    return structure.residues[pair.first].chain == structure.residues[pair.second].chain;
  });
  model.interfaces = score_interfaces(structure, model.contacts, confidences.pae, pae_cutoff);
  if (confidences.pae.empty()) return model;

  model.mean_pae = std::accumulate(confidences.pae.begin(), confidences.pae.end(), 0.0) /
                   static_cast<double>(confidences.pae.size());
  const std::size_t side = std::min(confidences.size, picture_side);
  confidences.pae = block_means(confidences.pae, confidences.size, side);
  confidences.size = side;
  return model;
}

// By the first measure that all have: the program's own ranks, its score, AlphaFold's formula, or pLDDT.
std::vector<std::size_t> order_of(const std::vector<ModelFiles>& files,
                                  const std::vector<FoldModel>& models) {
  using Score = std::optional<double>;
  std::array<std::vector<Score>, 4> measures;
  for (std::size_t i = 0; i < models.size(); ++i) {
    const Confidences& scores = models[i].confidences;
    const bool is_ranked = files[i].rank && std::ranges::count(files, files[i].rank, &ModelFiles::rank) == 1;
    measures[0].push_back(is_ranked ? Score(-*files[i].rank) : std::nullopt);
    measures[1].push_back(scores.ranking_score);
    measures[2].push_back(scores.iptm && scores.ptm ? Score(0.8 * *scores.iptm + 0.2 * *scores.ptm)
                                                    : std::nullopt);
    measures[3].emplace_back(models[i].mean_plddt);
  }
  const auto& scores = *std::ranges::find_if(
      measures, [](const auto& all) { return std::ranges::all_of(all, &Score::has_value); });
  std::vector<std::size_t> order(models.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return scores[i]; });
  return order;
}

// Chains are matched by their order, since their letters change when AlphaFold 2 relaxes a model.
void compare_models(std::vector<FoldModel>& models, Backend& backend) {
  std::map<Strings, std::vector<std::size_t>> by_sequence;
  for (std::size_t i = 0; i < models.size(); ++i) {
    by_sequence[names_of(models[i].structure.residues)].push_back(i);
    models[i].rmsds.resize(models.size());
  }
  for (const auto& [sequence, members] : by_sequence) {
    Ensemble ensemble;
    for (const std::size_t i : members) {
      add_structure(ensemble, positions_of(models[i].structure.residues, &Residue::anchor),
                    std::vector<float>(sequence.size(), 1));
    }
    std::vector<float> matrix(members.size() * members.size());
    backend.for_rmsds(static_cast<double>(matrix.size()) / 2, static_cast<double>(sequence.size()))
        .rmsd_matrix(ensemble, matrix);
    for (std::size_t k = 0; k < matrix.size(); ++k) {
      models[members[k / members.size()]].rmsds[members[k % members.size()]] = matrix[k];
    }
  }
}

}  // namespace

std::vector<FoldModel> analyze_fold(const std::vector<ModelFiles>& files, double pae_cutoff,
                                    Backend& backend) {
  std::vector<FoldModel> models(files.size());
  // A large model takes a gigabyte while it is read.
  parallel_for(std::min(backend.threads(), 4), files.size(),
               [&](std::size_t i) { models[i] = read_model(files[i], pae_cutoff, backend); });
  std::vector<FoldModel> ranked;
  for (const std::size_t i : order_of(files, models)) {
    const auto is_original = [&](const FoldModel& other) {
      return other.name.starts_with("seed-") &&
             std::ranges::equal(other.structure.residues, models[i].structure.residues, is_same,
                                &Residue::anchor, &Residue::anchor);
    };
    if (!files[i].may_be_copy || std::ranges::none_of(models, is_original)) ranked.push_back(models[i]);
  }
  compare_models(ranked, backend);
  return ranked;
}

}  // namespace molrun::analysis
