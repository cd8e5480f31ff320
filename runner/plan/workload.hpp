// A workload plans what YAML cannot say. A recipe names it with `uses:`.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "plan/facts.hpp"
#include "plan/step.hpp"
#include "report/document.hpp"

namespace molrun {

struct Work {
  std::vector<Step> steps;
  Values metrics;
  std::string headline;  // the result in one line
  std::vector<Section> sections;
  Strings notes;  // why the plan is as it is
};

struct WorkContext {
  const Values& params;
  const Environment& env;  // from the user and the site; it wins over a step's own
  const Facts& facts;
  int cpus;
  int gpus = 0;  // like the CPUs, of each node
  int nodes = 1;
};

// Adds to the work that the recipe's own steps make. It is called again whenever a step has succeeded,
// and must be a pure function: it starts nothing and touches no file.
using Workload = std::function<void(const WorkContext&, Work&)>;
using Workloads = std::map<std::string, Workload>;

}  // namespace molrun
