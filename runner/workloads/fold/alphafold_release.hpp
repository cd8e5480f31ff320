// What differs between AlphaFold's releases, from 2.1 on, and between its presets.
#pragma once

#include "support/version.hpp"

namespace molrun::workloads {

// A release of AlphaFold 2, such as 2.3.2, and the flags and databases that it takes.
class AlphaFoldRelease {
 public:
  explicit AlphaFoldRelease(std::string name) : name_(std::move(name)), version_(parse_version(name_)) {
    version_.resize(3);
  }

  [[nodiscard]] const std::string& name() const { return name_; }

  // These two came with 2.1.2.
  [[nodiscard]] bool can_skip_relaxation() const { return version_ >= Version{2, 1, 2}; }
  [[nodiscard]] bool truncates_alignments() const { return version_ >= Version{2, 1, 2}; }

  [[nodiscard]] bool repeats_predictions() const { return version_ >= Version{2, 2, 0}; }
  [[nodiscard]] bool has_uniref30() const { return version_ >= Version{2, 3, 0}; }
  [[nodiscard]] bool can_relax_best() const { return version_ >= Version{2, 3, 2}; }

  // How the names of its multimer parameters end.
  [[nodiscard]] std::string multimer_suffix() const {
    return has_uniref30() ? "_multimer_v3" : repeats_predictions() ? "_multimer_v2" : "_multimer";
  }

 private:
  std::string name_;
  Version version_;
};

// One for each set of multimer parameters, the newest first.
inline std::vector<AlphaFoldRelease> alphafold_generations() {
  return {AlphaFoldRelease("2.3.2"), AlphaFoldRelease("2.2"), AlphaFoldRelease("2.1.2")};
}

// The choice of AlphaFold 2's model (--model_preset), and of its full or reduced databases (--db_preset).
struct Presets {
  std::string model;  // monomer, monomer_ptm, monomer_casp14 or multimer
  bool is_reduced = false;

  [[nodiscard]] bool is_multimer() const { return model == "multimer"; }
};

}  // namespace molrun::workloads
