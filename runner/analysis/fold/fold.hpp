// Ranking and scoring the models of one job.
#pragma once

#include "analysis/fold/interfaces.hpp"
#include "analysis/fold/job_alignments.hpp"
#include "analysis/fold/reference/reference.hpp"

namespace molrun::analysis {

// Two groups of chains, as indices of Structure::molecules.
using ChainGroups = std::array<std::vector<std::size_t>, 2>;

// What the user may choose about the scores.
struct FoldOptions {
  double pae_cutoff = 10;              // of ipSAE, in angstroms
  std::optional<ChainGroups> between;  // only the interfaces between these count for a model's best
  std::shared_ptr<const Reference> reference;
};

// One predicted structure with all its scores: confidence, interfaces, clashes and RMSDs.
struct FoldModel {
  std::string name;
  fs::path file;
  Structure structure;  // without its atoms
  Confidences confidences;
  bool is_ranked = false;  // by the program that made it
  double mean_plddt = 0;
  std::optional<double> mean_pae;
  std::vector<float> pae_picture;   // the PAE by residue, as the means of a square of blocks
  std::vector<PointPair> contacts;  // residues of different chains
  std::vector<Interface> interfaces;
  std::size_t clashes = 0;
  std::optional<Accuracy> accuracy;  // if a chain of it is in the reference

  // Each is the highest of the interfaces that count.
  std::optional<double> ipsae;
  std::optional<double> dockq;
  std::optional<double> iptm_between;  // only with FoldOptions::between
  bool is_iptm_from_pae = false;       // because the engine gives none for pairs of chains

  // The RMSD of the CA or C1' atoms from each model, in the order of ranking; empty for a model of another
  // sequence.
  std::vector<std::optional<double>> rmsds;
};

// In a screen, only the interface between bait and prey counts.
inline std::optional<double> iptm_of(const FoldModel& model) {
  return model.iptm_between ? model.iptm_between : model.confidences.iptm;
}

// The scored models of one job.
struct FoldJob {
  std::string name;
  fs::path folder;
  std::vector<FoldModel> models;  // the best comes first
  std::vector<ChainAlignment> alignments;
  Strings warnings;
  std::string best_text;  // the best model's file, if that is in a zip file and was kept
};

// The content of the best model's file, unpacked.
std::string text_of_best_model(const FoldJob& job);

// A large mmCIF file takes tens of megabytes while it is read.
inline constexpr int most_reading_threads = 4;

FoldJob analyze_fold(const JobFiles& files, const FoldOptions& options, Backend& backend, int threads);

}  // namespace molrun::analysis
