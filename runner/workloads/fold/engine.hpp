// A program that predicts structures. Each has a file in engines/, and one in recipes/python/fold/ that
// writes its input.
#pragma once

#include "support/json.hpp"
#include "workloads/fold/input/input_target.hpp"
#include "workloads/fold/search_step.hpp"
#include "workloads/fold/weights.hpp"

namespace molrun::workloads {

// The default of --max-template-date.
inline constexpr const char* any_template_date = "2100-01-01";

// What planning a prediction needs to know of the machine.
struct PredictionFacts {
  SearchFacts search;
  FoundWeights weights;
  std::optional<host::Vendor> gpu;  // the maker of the run's GPUs
  catalog::Image image;
  std::vector<fs::path> templates;  // the user's own, where steps find them
  bool searches_templates = true;
};

// An engine's part of the plan for one run's targets, which are all monomers or all complexes.
struct EngineSetup {
  Strings command;  // the script adds the input, the output and the weights
  Environment env;
  std::vector<catalog::Mount> mounts;
  std::int64_t models = 0;  // of each target
  fs::path best_model;      // in the target's folder, if the engine writes it under a fixed name

  // For an engine that has to be asked about itself, and that has its own ideas of the searches.
  std::string first_step;
  std::string waits_for;
  std::optional<SearchSet> searches;
  bool has_alignments_in_one_folder = false;

  Strings data_pipeline;  // the command of a step on CPUs between the search and the prediction
  std::vector<catalog::Mount> data_pipeline_mounts;
};

struct PredictionEngine {
  std::string name;  // also that of its image
  std::string title;
  std::string citation;  // its keys in run_report/references.bib, as in "@a; @b"
  std::string model_extension = ".cif";
  bool folds_only_proteins = false;  // without modifications, in chains that it names itself
  bool takes_templates = true;
  std::string own_databases;  // the site's dataset, for an engine that brings HMMER and was trained with it
  WeightFiles weights;        // none for an engine that finds them itself

  EngineSetup (*plan)(const PredictionFacts&, const plan::WorkContext&, plan::Work&) = nullptr;

  // The jobs of a file in the engine's own format; none if it is in another. The path is the file's folder.
  InputTargets (*read_own_input)(const Json&, const fs::path&) = nullptr;
};

// In the order in which --engine auto prefers them.
const std::vector<PredictionEngine>& prediction_engines();

const PredictionEngine& engine_named(const std::string& name);

// The value of --predictions, or else `usual`.
std::int64_t predictions_of(const Values& params, std::int64_t usual);

// The user's --program in place of the command's first word.
Strings with_program(Strings command, const Values& params);

// Fails if the user's arguments have one of the flags, which molrun has to set itself.
void reject_own_flags(const Strings& args, const Strings& flags, const std::string& title);

}  // namespace molrun::workloads
