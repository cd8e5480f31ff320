// The state of the machine and of the run that planning may use. The executor adds to it, and plans again.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/leases/placement.hpp"
#include "host/machine.hpp"
#include "support/error.hpp"
#include "support/value.hpp"

namespace molrun::plan {

// An input file or folder of a run: where it comes from, and the path at which steps read it.
struct Input {
  std::string name;  // the placeholder by which steps reach it, or recipe_input
  fs::path source;
  fs::path path;  // where steps find it: a copy in the run folder, or the source if it is too large to copy
  std::uint64_t bytes = 0;
  std::string head;  // a file's first bytes, which let a workload check its format
  bool with_folder = false;
  bool writable = false;
  std::string absent_dataset;  // the dataset's name, if it has yet to be downloaded
  bool is_pending = false;     // an earlier step of the parent run has yet to write it
};

inline bool is_at_hand(const Input& input) { return input.absent_dataset.empty() && !input.is_pending; }

// Names the recipe itself among the inputs.
inline constexpr const char* recipe_input = "recipe";

// The metrics of the steps that have succeeded, by step name.
using Results = std::map<std::string, Values>;

// The observed state that planning is based on: the machine, the input files, and the results and allocated
// GPUs of the steps so far.
struct Facts {
  fs::path folder;  // of the run
  host::Machine machine;
  std::vector<Input> inputs;
  Results results;
  std::map<std::string, Problem> failures;  // of the steps in `results` that were allowed to fail
  // The named outputs of the child runs that have succeeded, by step. Paths are relative to the run folder.
  std::map<std::string, std::map<std::string, fs::path>> named_outputs;
  int runs_side_by_side = 1;                  // so many child runs of its parent may share the CPUs
  std::map<std::string, host::Grant> grants;  // of the steps that have taken their lease
};

// Where the run folder keeps copies of inputs.
inline fs::path inputs_folder(const fs::path& run_folder) { return run_folder / "inputs"; }
inline fs::path recipe_folder(const fs::path& run_folder) { return inputs_folder(run_folder) / recipe_input; }

}  // namespace molrun::plan
