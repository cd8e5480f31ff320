// Starting, watching and stopping a run, wherever it happens: in this process, or in a scheduler's jobs.
#pragma once

#include "execution/run_folder.hpp"
#include "plan/task.hpp"
#include "runs/checks.hpp"
#include "runs/sessions.hpp"

namespace molrun::schedulers {

// The options of `molrun resume`, which change how an unfinished run is continued.
struct ResumeOptions {
  bool force = false;  // takes over a run that another host has left marked as running
  bool detach = false;
  catalog::JobOptions slurm;  // these replace the run's own
  std::string until;
  std::optional<double> extended_length;  // for `molrun extend`
};

// All that stands in the way of starting or resuming the task, apart from what only the scheduler itself can
// tell. `molrun plan` shows what this finds, and `molrun run` fails on it.
runs::RunCheck check_start(const plan::Task& task, const plan::World& world, bool is_resume,
                           const std::function<void(const plan::PlannedRun&)>& visit = {});

// These throw if the run cannot begin, and then leave nothing behind. What goes wrong later is in the
// outcome. A run on this machine with `detach` returns twice: at once, and in a child process at its end.
runs::Outcome start_run(const std::string& id, plan::Task task, const plan::World& world, bool detach);
runs::Outcome resume_run(const execution::RunFolder& run, const plan::World& world,
                         const ResumeOptions& options);

// What a resume would carry out.
plan::Task task_to_resume(const execution::Record& record, const plan::World& world,
                          const ResumeOptions& options);

// The run's current record. For a submitted run it asks the scheduler, and records how any job has ended.
execution::Record observe(const execution::RunFolder& run);

// Like observe, but for a run that has long ended it reads only the fields that a list of runs shows.
execution::Record observe_briefly(const execution::RunFolder& run);

// Polls the status of a run. It queries the scheduler at growing intervals, to keep the load on it low.
class Watcher {
 public:
  explicit Watcher(execution::RunFolder run) : run_(std::move(run)) {}

  execution::Record look();

 private:
  execution::RunFolder run_;
  std::optional<execution::Record> last_;
  Stopwatch age_;
  double next_question_ = 0;
};

// Returns once nothing of the run is left running or waiting.
execution::Record cancel_run(const execution::RunFolder& run);

// The same by the run's name, which also works after its folder was deleted.
execution::Record cancel_run(const std::string& name, const Environment& environment);

}  // namespace molrun::schedulers
