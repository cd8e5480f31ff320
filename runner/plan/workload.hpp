// A workload plans what YAML cannot say. A recipe names it with `uses:`.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "plan/facts.hpp"
#include "plan/rate.hpp"
#include "plan/step.hpp"
#include "report/document.hpp"
#include "support/error.hpp"

namespace molrun {

struct Work {
  std::vector<Step> steps;
  Values metrics;
  std::string headline;  // the result in one line
  std::vector<Section> sections;
  Strings notes;                  // why the plan is as it is
  std::vector<Problem> problems;  // what this machine lacks for it
  Strings downloads;              // the datasets that would mend that
  std::optional<Rate> rate;
  std::map<fs::path, std::string> cache_entries;  // files for later runs to read, outside the run folder
};

struct WorkContext {
  const Values& params;
  const Environment& env;  // from the user and the site; it wins over a step's own
  const Facts& facts;
  int cpus;
  int gpus = 0;  // like the CPUs, of each node
  int nodes = 1;
  std::string_view item;  // what the workload made of the command line's operands
  Strings args;           // what followed --
};

// Adds to the work that the recipe's own steps make. It is called again whenever a step has succeeded,
// and must be a pure function: it starts nothing and touches no file.
using Workload = std::function<void(const WorkContext&, Work&)>;

struct Request;
struct Task;
struct World;

// Each part may be missing. Unlike the planning itself, these may read files.
struct WorkloadKind {
  Workload plan;

  // Instead of `plan`: looks at what planning has to know, and may add to the warnings.
  std::function<Workload(Task&, const World&)> survey;

  bool takes_args = false;  // after --

  // With these, the recipe takes any number of operands. The function puts them into the request: as
  // parameters, as its item, or as a sweep over several.
  std::string operands;
  std::function<void(const Strings&, Request&)> read_operands;

  // Name, place and summary of those that it finds among a site's.
  std::function<std::vector<Strings>(const std::map<std::string, fs::path>&)> list_datasets;
};

using Workloads = std::map<std::string, WorkloadKind>;

}  // namespace molrun
