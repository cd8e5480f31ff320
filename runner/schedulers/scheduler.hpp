// Starting, watching and stopping a run, wherever it happens: in this process, or in Slurm's jobs.
#pragma once

#include "execution/run_folder.hpp"
#include "plan/task.hpp"
#include "runs/sessions.hpp"

namespace molrun {

struct ResumeOptions {
  bool force = false;  // takes over a run that another host has left marked as running
  bool detach = false;
  JobOptions slurm;  // these replace the run's own
  std::string until;
};

// These throw if the run cannot begin, and then leave nothing behind. What goes wrong later is in the
// outcome. A run on this machine with `detach` returns twice: at once, and in a child process at its end.
Outcome start_run(const std::string& id, Task task, const World& world, bool detach);
Outcome resume_run(const RunFolder& run, const World& world, const ResumeOptions& options);

// What a resume would carry out.
Task task_to_resume(const Record& record, const World& world, const ResumeOptions& options);

// The run as it stands. Of one that was submitted it asks Slurm, and puts on record how a job has ended.
Record observe(const RunFolder& run);

// As observe, but of a run that has long ended only what a list shows.
Record observe_briefly(const RunFolder& run);

// For one who looks again and again: it asks Slurm ever more rarely.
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

}  // namespace molrun
