// Starting, watching and stopping a run, wherever it happens: in this process, or in a scheduler's jobs.
#pragma once

#include "execution/run_folder.hpp"
#include "plan/task.hpp"
#include "runs/checks.hpp"
#include "runs/sessions.hpp"

namespace molrun {

// The options of `molrun resume`.
struct ResumeOptions {
  bool force = false;  // takes over a run that another host has left marked as running
  bool detach = false;
  JobOptions slurm;  // these replace the run's own
  std::string until;
};

// All that stands in the way of starting or resuming the task, apart from what only the scheduler itself can
// tell. `molrun plan` shows what this finds, and `molrun run` fails on it.
RunCheck check_start(const Task& task, const World& world, bool is_resume,
                     const std::function<void(const PlannedRun&)>& visit = {});

// These throw if the run cannot begin, and then leave nothing behind. What goes wrong later is in the
// outcome. A run on this machine with `detach` returns twice: at once, and in a child process at its end.
Outcome start_run(const std::string& id, Task task, const World& world, bool detach);
Outcome resume_run(const RunFolder& run, const World& world, const ResumeOptions& options);

// What a resume would carry out.
Task task_to_resume(const Record& record, const World& world, const ResumeOptions& options);

// The run as it stands. Of one that was submitted it asks the scheduler, and puts on record how a job has
// ended.
Record observe(const RunFolder& run);

// As observe, but of a run that has long ended only what a list shows.
Record observe_briefly(const RunFolder& run);

// Observes a run again and again, and asks the scheduler ever more rarely.
class Watcher {
 public:
  explicit Watcher(RunFolder run) : run_(std::move(run)) {}

  Record look();

 private:
  RunFolder run_;
  std::optional<Record> last_;
  Stopwatch age_;
  double next_question_ = 0;
};

// Returns once nothing of the run is left running or waiting.
Record cancel_run(const RunFolder& run);

// The same by the run's name, which also works after its folder was deleted.
Record cancel_run(const std::string& name, const Environment& environment);

}  // namespace molrun
