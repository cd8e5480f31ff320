// Deciding whether a step has to run, beginning an attempt at it, and recording the attempt's result.
#pragma once

#include "execution/outputs.hpp"
#include "execution/reuse.hpp"
#include "execution/session.hpp"

namespace molrun::execution {

// Whether the run can continue after this result of the step.
bool can_go_on(const plan::Step& step, const std::optional<AttemptResult>& result);

// The executor's bookkeeping for running steps: it decides whether a step can be skipped on a resume, creates
// the folder of each new attempt (one execution of a step), and records the attempt's result.
class Attempts {
 public:
  // With `keeps_results`, a step that ran in another build of the same image is not redone.
  Attempts(const plan::Task& task, Session& session, const catalog::Catalog& catalog, bool keeps_results);

  // Whether to skip, resume or redo the step. The steps that it depends on must have finished.
  Decision decide_on(const plan::Step& step, const plan::Plan& plan);

  // For a step that is skipped: returns its last attempt, whose files stay.
  Attempt keep(const plan::Step& step);

  // Moves old outputs aside where necessary, and creates a new attempt. It does not start the supervisor.
  Attempt begin(const plan::Step& step, const Decision& decision);

  // Judges an attempt that has ended, and records its result.
  AttemptResult conclude(const plan::Step& step, const Attempt& attempt, const plan::Plan& plan);

  [[nodiscard]] std::string upstream_of_child(const plan::Step& step) const {
    return upstream_of(step, finished_, task_, session_.record);
  }

  // Whether the file is only there from a step that the plan no longer has.
  [[nodiscard]] bool is_left_over(const fs::path& file) const;

  // Tells the steps that need this one what they now depend on.
  void mark_finished(const plan::Step& step, const std::string& revision) {
    finished_[step.name] = {revision, step.outputs};
  }

 private:
  void accept_rebuilt_image(const plan::Step& step, const AttemptStart& earlier, Dependencies& before,
                            const Dependencies& now);
  [[nodiscard]] std::vector<fs::path> outputs_it_may_have_changed(const plan::Step& step) const;

  const plan::Task& task_;
  Session& session_;
  const catalog::Catalog& catalog_;
  const RunFolder& run_;
  bool keeps_results_;
  bool has_told_of_image_ = false;
  OldFiles old_files_;
  FinishedSteps finished_;
  std::set<fs::path> named_outputs_;  // the undeclared ones that finished steps have written
};

}  // namespace molrun::execution
