// A workload plans what YAML cannot say. A recipe names it with `uses:`.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "plan/facts.hpp"
#include "plan/rate.hpp"
#include "plan/request.hpp"
#include "plan/step.hpp"
#include "report/document.hpp"
#include "support/error.hpp"

namespace molrun::plan {

// The steps of a run and its results so far, as a recipe and its workload have planned them.
struct Work {
  std::vector<Step> steps;
  Values metrics;
  std::string headline;  // the result in one line
  std::vector<report::Section> sections;
  Strings notes;                                  // why the plan is as it is
  std::vector<Problem> problems;                  // what this machine lacks for it
  Strings downloads;                              // the datasets that would supply it
  std::map<std::string, fs::path> named_outputs;  // relative to the run folder
  std::optional<Rate> rate;
  std::map<fs::path, std::string> cache_entries;  // files for later runs to read, outside the run folder
};

// All that a workload may know when it plans.
struct WorkContext {
  const Values& params;
  const Environment& env;  // from the user and the site; it wins over a step's own
  const Facts& facts;
  int cpus;
  int gpus = 0;  // like the CPUs, of each node
  int nodes = 1;
  Target target;  // for a prediction
  Strings args;   // what followed --
};

// Adds to the work that the recipe's own steps make. It is called again whenever a step has succeeded,
// and must be a pure function: it starts nothing and touches no file.
using Workload = std::function<void(const WorkContext&, Work&)>;

struct Task;
struct World;

// A workload that has read the files which it needs, and what it has to say about them.
struct InspectedWorkload {
  Workload plan;
  Strings notes;
  Strings warnings;
  std::vector<Problem> problems;  // what this machine lacks
};

// What a recipe can name with `uses:`. Unlike the planning itself, these functions may read files. All but
// `inspect` may be missing.
struct WorkloadKind {
  std::function<InspectedWorkload(const Task&, const World&)> inspect;
  bool takes_args = false;  // after --

  // With these, the recipe takes any number of operands. The function puts them into the request: as
  // parameters, as its target, or as a sweep over several.
  std::string operands;
  std::function<void(const Strings&, Request&)> read_operands;

  // Name, place and summary of those that it finds among a site's.
  std::function<std::vector<Strings>(const std::map<std::string, fs::path>&)> list_datasets;
};

// By the names that recipes give under `uses:`.
using Workloads = std::map<std::string, WorkloadKind>;

}  // namespace molrun::plan
