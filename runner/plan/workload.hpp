// A workload is C++ code that plans steps which YAML cannot express. A recipe names it with `uses:`.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "plan/facts.hpp"
#include "plan/outliers.hpp"
#include "plan/rate.hpp"
#include "plan/request.hpp"
#include "plan/step.hpp"
#include "plan/system_overview.hpp"
#include "report/document.hpp"
#include "support/error.hpp"

namespace molrun::plan {

// The output of planning a recipe: the list of steps, and the metrics and report sections derived from the
// steps that have finished.
struct Work {
  std::vector<Step> steps;
  Values metrics;
  std::string headline;  // the result in one line
  std::vector<report::Section> sections;
  Strings methods;  // sentences for a paper on what has run so far; "[@KEY]" cites run_report/references.bib
  Strings notes;    // why the plan is as it is
  std::vector<Problem> problems;                  // what this machine lacks for it
  Strings downloads;                              // the datasets that would solve those problems
  std::map<std::string, fs::path> named_outputs;  // relative to the run folder
  std::optional<SystemOverview> system;           // if the run builds or simulates one
  std::optional<Rate> rate;
  std::vector<SpeedCheck> speed_checks;  // if the run checks a machine
  std::optional<Problem> failure;        // why the run fails, although it has been through all its steps
  std::map<fs::path, std::string> cache_entries;  // files for later runs to read, outside the run folder
  Values conditions;                              // the values that the rate's conditions are planned to have
};

// A point of a sweep that has several targets gives their scores in a section of this title. Each row has a
// name, the three scores that decide the order, any others, and a folder.
inline constexpr const char* ranking_title = "Ranking";

// The read-only input for planning a recipe's steps: parameter values, variables, resources and results so
// far.
struct WorkContext {
  const Values& params;
  const Environment& env;  // from the user and the site; it wins over a step's own
  const Facts& facts;
  int cpus;
  int gpus = 0;  // like the CPUs, of each node
  int nodes = 1;
  std::span<const Target> targets;        // for a prediction
  Strings args;                           // what followed --
  std::optional<double> extended_length;  // see Request
};

// A function that plans application-specific steps, such as those of a GROMACS benchmark, and adds them to
// the recipe's own. It is called again whenever a step has succeeded, and must be pure: it starts nothing and
// touches no file.
using Workload = std::function<void(const WorkContext&, Work&)>;

struct Task;   // the planner's input for one run; see task.hpp
struct World;  // the environment variables and the catalog; see world.hpp

// The result of letting a workload read its input files: its planning function, and any notes, warnings and
// problems about those files.
struct InspectedWorkload {
  Workload plan;
  Strings notes;
  Strings warnings;
  std::vector<Problem> problems;  // what this machine lacks
  std::vector<Input> inputs;      // the files that it has read, besides those that are parameters
  Strings images;                 // of its steps that do not run in the run's image; they get no GPU
  std::map<std::string, std::string> defaults;  // for parameters whose default depends on the others
  std::string image_param;                      // the parameter, if any, that decides on the run's image
};

// A workload's choice of the run's image, where that depends on what is asked for.
struct ImageChoice {
  std::string image;
  std::map<std::string, std::string> params;  // that go with it; the run keeps them
  bool is_kept = false;                       // the run keeps the image too, as if --image had named it
  std::string reason;                         // for the user, before the run starts
};

// The plug-in interface of a workload, such as GROMACS or AlphaFold, which a recipe selects with `uses:`.
// Unlike the planning itself, these functions may read files. All but `inspect` may be missing.
struct WorkloadKind {
  std::function<InspectedWorkload(const Task&, const World&)> inspect;
  bool takes_args = false;  // after --

  // With these, the recipe takes any number of operands. The function puts them into the request: as
  // parameters, as its targets, or as a sweep over several.
  std::string operands;
  std::function<void(const Strings&, Request&)> read_operands;

  // Lists the workload's datasets among those of a site, as rows of name, place and summary.
  std::function<std::vector<Strings>(const std::map<std::string, fs::path>&)> list_datasets;

  // It is given the request of the run or of its first point, and the targets of all its points.
  std::function<ImageChoice(const Request&, const std::vector<const Target*>&, const World&)> choose_image;

  // Before a new run is surveyed, it may point the request at software that the site has. The flag is false
  // if the command line named the runtime.
  std::function<void(Request&, const catalog::Recipe&, bool may_change_runtime, const World&)>
      choose_software;

  // The further images that a child run will need, as far as that can be told before its inputs exist. They
  // are then got with the parent's, and not by a job on a node that may have no network.
  std::function<Strings(const Request&)> foresee_images;
};

// The registry of workloads (application-specific planners), by the names that recipes give under `uses:`.
using Workloads = std::map<std::string, WorkloadKind>;

}  // namespace molrun::plan
