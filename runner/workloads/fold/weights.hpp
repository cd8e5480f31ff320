// Finding an engine's weights: in the folder that the user or the site names, or else among the datasets.
#pragma once

#include "workloads/fold/database_survey.hpp"

namespace molrun::workloads {

// How to recognise an engine's weights.
struct WeightFiles {
  std::vector<Strings> patterns;  // a folder has them if, of each list, one pattern matches
  // Those that provide them, for a release of the engine (empty if it is unknown) and for the targets.
  Strings (*datasets)(const std::string&, const std::vector<const plan::Target*>&) = nullptr;
  bool are_alphafolds = false;  // so they also lie with AlphaFold 2's databases
};

struct FoundWeights {
  std::vector<fs::path> folders;
  std::vector<catalog::Mount> mounts;
  std::optional<Problem> problem;
  Strings downloads;  // that would solve it
};

FoundWeights find_weights(const std::string& engine, const std::string& release, const WeightFiles& files,
                          const std::vector<const plan::Target*>& targets, const plan::Request& request,
                          const DatabaseSurvey& databases, const plan::World& world);

}  // namespace molrun::workloads
