// What to do about a step that has been attempted before.
#pragma once

#include "execution/record.hpp"
#include "plan/plan.hpp"

namespace molrun::execution {

// What later steps depend on in a finished step: its output files, and a revision that shows if it was
// redone.
struct FinishedStep {
  std::string revision;  // changes whenever it is redone
  std::vector<fs::path> outputs;
};

// The finished steps of a run, by name.
using FinishedSteps = std::map<std::string, FinishedStep>;

// All that the step's result depends on. It leaves out where the run folder lies, so that a run can move.
Dependencies dependencies_of(const plan::Step& step, const FinishedSteps& finished, const plan::Task& task,
                             const Record& record);

// For a step that is a recipe: the `upstream` of its child's request.
std::string upstream_of(const plan::Step& step, const FinishedSteps& finished, const plan::Task& task,
                        const Record& record);

// What to do with a step when its run is resumed.
enum class Action {
  skip,    // its result stands
  resume,  // run it among the files that it left, such as a checkpoint
  redo     // set those aside first
};

// Whether to skip, resume or redo a step, with the reason to show the user.
struct Decision {
  Action action = Action::redo;
  std::string reason;  // for redoing it
};

// The facts about a step's previous execution that decide whether it has to run again.
struct EarlierAttempt {
  Dependencies dependencies;
  bool succeeded = false;
  std::optional<fs::path> lost_output;
};

Decision decide(const EarlierAttempt& earlier, const Dependencies& now);

}  // namespace molrun::execution
