#include "analysis/fold/fold.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/formats/gzip.hpp"
#include "analysis/kernels/packing.hpp"
#include "analysis/kernels/pair_search.hpp"
#include "analysis/parallel.hpp"
#include "analysis/statistics.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

constexpr float clash_distance = 2.2F;  // below which the PDB lists a close contact
constexpr std::size_t picture_side = 280;
constexpr std::size_t most_model_chains = 1000;  // each pair of them has its scores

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

// Reduces a PAE by token to one by residue as its rows come, and passes those on.
class PaeByResidue {
 public:
  PaeByResidue(const Structure& structure, InterfaceScorer& scorer)
      : structure_(structure),
        scorer_(scorer),
        picture_(structure.residues.size(), std::min(structure.residues.size(), picture_side)) {}

  void add_token_row(std::span<const float> row) {
    const std::vector<Residue>& residues = structure_.residues;
    const auto counting = structure_.counting_for(row.size());
    const std::size_t token = tokens_++;
    if (!counting || done_ == residues.size() || residues[done_].tokens.at(*counting) != token) return;
    if (row.size() != residues.size()) {
      if (columns_.empty()) {
        for (const Residue& residue : residues) columns_.push_back(residue.tokens.at(*counting));
      }
      kept_.resize(residues.size());
      std::ranges::transform(columns_, kept_.begin(), [&](std::size_t column) { return row[column]; });
      row = kept_;
    }
    scorer_.add_pae_row(done_++, row);
    picture_.add_row(row);
  }

  [[nodiscard]] bool is_complete() const { return done_ == structure_.residues.size(); }
  [[nodiscard]] const BlockMeans& picture() const { return picture_; }

 private:
  const Structure& structure_;
  InterfaceScorer& scorer_;
  BlockMeans picture_;
  std::size_t tokens_ = 0;
  std::size_t done_ = 0;  // residues
  std::vector<std::size_t> columns_;
  std::vector<float> kept_;
};

void add_confidences(const ModelFiles& files, double pae_cutoff, FoldModel& model) {
  Structure& structure = model.structure;
  Confidences& confidences = model.confidences;
  InterfaceScorer scorer(structure, model.contacts, pae_cutoff);
  PaeByResidue pae(structure, scorer);
  const FloatRowVisitor take_row = std::bind_front(&PaeByResidue::add_token_row, &pae);
  if (files.pae_file) {
    read_confidences(*files.pae_file, structure, confidences, take_row);
    if (confidences.pae_rows == 0) {
      fail(Fault::usage, files.pae_file->string() + ": it holds no PAE matrix",
           "name the JSON, pickle, npz or npy file that has the matrix");
    }
  }
  for (const fs::path& file : files.confidences) read_confidences(file, structure, confidences, take_row);
  if (confidences.pae_rows > 0 && !pae.is_complete()) {
    fail(Fault::usage,
         fmt::format("{} has {} residues, but the PAE that goes with it has {} rows", model.file.string(),
                     structure.residues.size(), confidences.pae_rows),
         "one of the files is cut short, or they are of different predictions");
  }
  if (!structure.has_plddts) {
    fail(Fault::usage,
         model.file.string() + ": its B-factors are not pLDDT values, which run from 0 to 1 or from 0 to 100",
         "give a model as the engine wrote it, with its confidence files beside it");
  }
  if (structure.molecules.size() == 1 && confidences.iptm == 0) confidences.iptm.reset();  // a placeholder
  model.interfaces = scorer.interfaces();
  for (Interface& pair : model.interfaces) {
    const auto iptm = confidences.pair_iptms.find(
        {structure.chains[pair.first].molecule, structure.chains[pair.second].molecule});
    if (iptm != confidences.pair_iptms.end()) pair.iptm = iptm->second;
  }
  if (confidences.pae_rows == 0) return;
  model.mean_pae = pae.picture().mean_of_all();
  model.pae_picture = pae.picture().means();
}

bool is_between(const ChainGroups& groups, std::size_t first, std::size_t second) {
  const auto has = [&](std::size_t group, std::size_t molecule) {
    return std::ranges::count(groups.at(group), molecule) > 0;
  };
  return (has(0, first) && has(1, second)) || (has(1, first) && has(0, second));
}

void find_best_interfaces(const std::optional<ChainGroups>& between, FoldModel& model) {
  const Structure& structure = model.structure;
  std::optional<double> pae_iptm;
  for (const Interface& pair : model.interfaces) {
    if (between && !is_between(*between, structure.chains[pair.first].molecule,
                               structure.chains[pair.second].molecule)) {
      continue;
    }
    model.ipsae = std::max(model.ipsae, pair.ipsae);
    model.dockq = std::max(model.dockq, pair.dockq);
    pae_iptm = std::max(pae_iptm, pair.pae_iptm);
  }
  if (!between) return;
  if (const std::size_t last = std::max(std::ranges::max((*between)[0]), std::ranges::max((*between)[1]));
      last >= structure.molecules.size()) {
    fail(Fault::usage,
         fmt::format("--between names chain {}, but {} has {}", chain_order_letters[last],
                     model.file.string(), count_of(std::ssize(structure.molecules), "chain")),
         "name the chains A, B, C and so on by their order in the file, whatever their ids");
  }
  for (const auto& [pair, iptm] : model.confidences.pair_iptms) {
    if (is_between(*between, pair.first, pair.second)) {
      model.iptm_between = std::max(model.iptm_between, std::optional(iptm));
    }
  }
  if (!model.iptm_between && structure.molecules.size() == 2) model.iptm_between = model.confidences.iptm;
  model.is_iptm_from_pae = !model.iptm_between && pae_iptm;
  if (model.is_iptm_from_pae) model.iptm_between = pae_iptm;
}

FoldModel read_model(const ModelFiles& files, const FoldOptions& options, Backend& backend) {
  const fs::path& file = files.structures.front();
  FoldModel model{files.name, file, read_structure(file, StructureRole::model), files.listed};
  Structure& structure = model.structure;
  if (structure.chains.size() > most_model_chains) {
    fail(Fault::usage, fmt::format("{}: it has over {} chains", file.string(), most_model_chains),
         "give a file with a part of it");
  }
  model.contacts = pairs_within(positions_of(structure.residues, &Residue::side), contact_distance, backend);
  std::erase_if(model.contacts, [&](PointPair pair) {
    return structure.residues[pair.first].chain == structure.residues[pair.second].chain;
  });
  add_confidences(files, options.pae_cutoff, model);
  model.is_ranked = files.rank || model.confidences.ranking_score;
  for (const Residue& residue : structure.residues) model.mean_plddt += residue.plddt;
  model.mean_plddt /= static_cast<double>(structure.residues.size());
  model.clashes = count_clashes(structure, backend);
  if (options.reference) model.accuracy = options.reference->compare(structure, model.interfaces);
  structure.atoms = std::vector<HeavyAtom>();
  find_best_interfaces(options.between, model);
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

std::string text_of_best_model(const FoldJob& job) {
  return job.best_text.empty() ? read_unpacked(job.models.front().file, most_structure_bytes) : job.best_text;
}

FoldJob analyze_fold(const JobFiles& files, const FoldOptions& options, Backend& backend, int threads) {
  std::vector<FoldModel> models(files.models.size());
  parallel_for(std::min(threads, most_reading_threads), models.size(),
               [&](std::size_t i) { models[i] = read_model(files.models[i], options, backend); });
  std::vector<std::size_t> order = order_of(files.models, models);
  std::erase_if(order, [&](std::size_t i) {
    return files.models[i].may_be_copy && !models[i].name.starts_with("seed-") &&
           std::ranges::any_of(models, [&](const FoldModel& other) {
             return other.name.starts_with("seed-") &&
                    std::ranges::equal(other.structure.residues, models[i].structure.residues, is_same,
                                       &Residue::anchor, &Residue::anchor);
           });
  });
  FoldJob job{files.name, files.folder};
  for (const std::size_t i : order) job.models.push_back(std::move(models[i]));
  compare_models(job.models, backend);
  job.alignments = measure_job_alignments(files, job.models.front().structure, backend, job.warnings);
  return job;
}

}  // namespace molrun::analysis
