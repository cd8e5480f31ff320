// Finding a prediction's models, by the names that AlphaFold 2 and 3, the server, ColabFold and AlphaFold DB
// give their files.
#pragma once

#include "analysis/fold/confidences.hpp"

namespace molrun::analysis {

// The files that belong to one model of a prediction, and its place in the predictor's ranking.
struct ModelFiles {
  std::string name;
  std::vector<fs::path> structures;   // of the one model; the first is read
  std::vector<fs::path> confidences;  // earlier files take precedence
  std::optional<std::int64_t> rank;   // lower is better
  Confidences listed;                 // what the run's ranking says of it
  bool may_be_copy = false;           // of another model
};

// All models in a folder, or in its only subfolder that has any; or the model that a file belongs to. Fails
// if there is none.
std::vector<ModelFiles> find_models(const fs::path& path);

}  // namespace molrun::analysis
