// What to do about a step that has been attempted before.
#pragma once

#include <optional>
#include <string>

#include "execution/record.hpp"
#include "plan/plan.hpp"

namespace molrun {

// All that the step's result depends on. It leaves out where the run folder lies, so that a run can move.
Basis basis_of(const Step& step, const Plan& plan, const Task& task, const Record& record);

enum class Action {
  skip,      // its result stands
  carry_on,  // run it among the files that it left, such as a checkpoint
  redo       // set those aside first
};

struct Decision {
  Action action = Action::redo;
  std::string reason;  // for redoing it
};

struct Precedent {
  Basis basis;
  bool succeeded = false;
  std::optional<fs::path> lost_output;
};

Decision decide(const Precedent& precedent, const Basis& now);

}  // namespace molrun
