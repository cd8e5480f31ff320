// The searches that AlphaFold would make for a target, and the flags that make it take them ready made.
#pragma once

#include "workloads/alphafold/databases.hpp"

namespace molrun::workloads {

// AlphaFold names its output folder after its FASTA file.
inline constexpr const char* fasta_file = "prediction.fasta";
inline constexpr const char* prediction_folder = "prediction";
inline constexpr const char* alignments_folder = "msas";

// All the settings of one run of AlphaFold 2, from which its flags and its searches follow.
struct Prediction {
  Strings chains;
  Presets presets;
  AlphaFoldRelease release;
  fs::path data_folder;
  Databases databases;
  std::string template_date;
  std::int64_t seed = 0;
  std::int64_t per_model = 1;
  std::string relax;  // best, all or none
  bool relaxes_on_gpu = false;
};

std::string fasta_of(const Prediction& prediction);

// For each distinct sequence, by the letter of its first chain: where AlphaFold looks for its alignments.
std::map<char, fs::path> alignment_folders(const Prediction& prediction);

// JSON, for alphafold_search.py.
std::string searches_of(const Prediction& prediction);

Strings flags_of(const Prediction& prediction);

}  // namespace molrun::workloads
