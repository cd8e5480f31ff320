// Comparing models with a known structure.
#pragma once

#include <map>
#include <mutex>

#include "analysis/fold/interfaces.hpp"
#include "analysis/fold/reference/dockq.hpp"
#include "analysis/superposition.hpp"

namespace molrun::analysis {

// How near a model is to the reference, over the residues that the two have in common.
struct Accuracy {
  double tm_score = 0;
  double lddt = 0;
  double rmsd = 0;
  std::size_t matched_residues = 0;
  std::size_t identical_residues = 0;
  std::size_t reference_residues = 0;                        // of its matched chains; the TM-score's length
  std::vector<std::optional<std::string>> reference_chains;  // for each chain of the model
  Fit fit;  // moves the model onto the reference, for a high TM-score
};

// A known structure. Several threads may compare models with it at once.
class Reference {
 public:
  explicit Reference(const fs::path& file);

  // Sets the interfaces' DockQ too. Nothing if no chain of the model is in the reference. Identical chains
  // are matched for the highest TM-score; for DockQ, they are matched for its highest sum, as that program
  // does.
  std::optional<Accuracy> compare(const Structure& model, std::vector<Interface>& interfaces) const;

  [[nodiscard]] const Structure& structure() const { return structure_; }

 private:
  std::vector<ChainMatch> matches_for(const Structure& model) const;
  const NativeInterface& interface_between(std::size_t first, std::size_t second) const;
  ChainMapping add_dockqs(const Structure& model, const std::vector<ChainMatch>& matches,
                          const std::vector<ChainMapping>& likely, std::vector<Interface>& interfaces) const;

  Structure structure_;
  std::map<ChainSequence, std::vector<std::size_t>> chains_by_sequence_;

  // What the models have in common is worked out once.
  mutable std::mutex mutex_;
  mutable std::map<ChainSequence, std::vector<SequenceMatch>> alignments_;  // with each of those sequences
  mutable std::map<std::pair<std::size_t, std::size_t>, NativeInterface> interfaces_;
};

}  // namespace molrun::analysis
