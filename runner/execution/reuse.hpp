// What to do about a step that has been attempted before.
#pragma once

#include "execution/record.hpp"
#include "plan/plan.hpp"

namespace molrun::execution {

// A finished step, as far as the steps that need it care.
struct FinishedStep {
  std::string revision;  // changes whenever it is redone
  std::vector<fs::path> outputs;
};

// By the steps' names.
using FinishedSteps = std::map<std::string, FinishedStep>;

// All that the step's result depends on. It leaves out where the run folder lies, so that a run can move.
Dependencies dependencies_of(const plan::Step& step, const FinishedSteps& finished, const plan::Task& task,
                             const Record& record);

// For a step that is a recipe: the `upstream` of its child's request.
std::string upstream_of(const plan::Step& step, const FinishedSteps& finished, const plan::Task& task,
                        const Record& record);

// What becomes of a step when its run is resumed.
enum class Action {
  skip,    // its result stands
  resume,  // run it among the files that it left, such as a checkpoint
  redo     // set those aside first
};

// That action, and why.
struct Decision {
  Action action = Action::redo;
  std::string reason;  // for redoing it
};

// How the last attempt at a step went.
struct EarlierAttempt {
  Dependencies dependencies;
  bool succeeded = false;
  std::optional<fs::path> lost_output;
};

Decision decide(const EarlierAttempt& earlier, const Dependencies& now);

}  // namespace molrun::execution
