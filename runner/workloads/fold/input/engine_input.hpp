// The engines' own JSON and YAML. Each engine's file reads its format with these functions.
#pragma once

#include "support/json.hpp"
#include "workloads/fold/input/input_target.hpp"

namespace molrun::workloads {

// A target for each job in the file, whichever engine it is for.
InputTargets read_engine_input(const fs::path& file);

// The same target as Boltz's YAML would give it, for FASTA that names an alignment in Boltz's own CSV.
InputTarget as_boltz_job(const InputTarget& input, const fs::path& folder);

// Reads one job of an engine's file. What it is not told to read, it takes for something that only this
// engine understands.
class JobReader {
 public:
  // Relative paths in the job start at `folder`.
  JobReader(std::string engine, fs::path folder) : folder_(std::move(folder)) {
    target_.target.own_engine = std::move(engine);
  }

  // Any other key of the object that has a value ties the job to its engine.
  void expect_keys(const Json& object, const Strings& known);
  void tie_to_engine(const std::string& key);

  // Cleans the object's `sequence` in place.
  static plan::Entity read_polymer(const std::string& kind, Json& object);

  // `codes` is one code, or a list of them for a ligand of several parts.
  plan::Entity read_ligand(const Json& codes, const Json& smiles);

  static void add_modification(plan::Entity& polymer, const Json& position, const Json& code);

  // `ids` is one id, or a list with one for each copy.
  void add_chains(const plan::Entity& molecule, const Json& ids);

  // Makes the paths under these keys absolute, wherever they are in the job.
  void locate_files(Json& job, const std::function<bool(const std::string&)>& is_path_key) const;

  InputTarget finish(const std::string& name, const Json& job) &&;

 private:
  fs::path folder_;
  InputTarget target_;
};

// Whether it is more than null, false, or an empty text or list.
bool has_value(const Json& object, const std::string& key);

// The files that an engine's own input names.
std::vector<fs::path> files_named_in(const std::string& own_input);

}  // namespace molrun::workloads
