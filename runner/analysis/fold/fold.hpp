// Ranking and scoring the models of a prediction.
#pragma once

#include "analysis/fold/interfaces.hpp"
#include "analysis/fold/model_files.hpp"
#include "analysis/kernels/backend.hpp"

namespace molrun::analysis {

// One predicted protein structure with all its scores: confidence, interfaces, clashes and RMSDs.
struct FoldModel {
  std::string name;
  fs::path file;
  Structure structure;      // without its atoms
  Confidences confidences;  // with a PAE by residue, shrunk to the size of a picture
  bool is_ranked = false;   // by the program that made it
  double mean_plddt = 0;
  std::optional<double> mean_pae;
  std::vector<PointPair> contacts;  // residues of different chains
  std::vector<Interface> interfaces;
  std::size_t clashes = 0;

  // The RMSD of the CA or C1' atoms from each model, in the order of ranking; empty for a model of another
  // sequence.
  std::vector<std::optional<double>> rmsds;
};

// The best comes first.
std::vector<FoldModel> analyze_fold(const std::vector<ModelFiles>& files, double pae_cutoff,
                                    Backend& backend);

}  // namespace molrun::analysis
