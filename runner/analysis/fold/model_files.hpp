// Finding a prediction's models, by the names that AlphaFold 2 and 3, the server, ColabFold and AlphaFold DB
// give their files.
#pragma once

#include "analysis/fold/confidences.hpp"

namespace molrun::analysis {

// The structure and confidence files of one predicted model, and its place in the predictor's ranking.
struct ModelFiles {
  std::string name;
  std::vector<fs::path> structures;   // several files of the same model; the first is read
  std::vector<fs::path> confidences;  // earlier files take precedence
  std::optional<std::int64_t> rank;   // lower is better
  Confidences listed;                 // the scores given in the predictor's ranking file
  bool may_be_copy = false;           // of another model
};

// All models in a folder, or in its only subfolder that has any; or the model that a file belongs to. Fails
// if there is none.
std::vector<ModelFiles> find_models(const fs::path& path);

}  // namespace molrun::analysis
