// A scheduler decides when and where a run's steps are executed.
#pragma once

#include "runs/sessions.hpp"

namespace molrun::schedulers {

// A batch job that has not been submitted yet, with the text of its script.
struct PlannedJob : execution::Job {
  std::string script;
};

// The batch jobs that a run would be submitted as, with their scripts and their cost, for `molrun plan`.
struct JobPlan {
  std::vector<PlannedJob> jobs;        // none if the run needs no submitting
  std::vector<PlannedJob> image_jobs;  // that get what is missing of the software, before the others start
  std::string script;                  // submits `jobs`, of which the first then gets what is missing
  report::Section section;
  std::optional<double> gpu_hours;  // at most, if the jobs have a time limit
};

// The interface for starting, watching and cancelling runs, in this process or through a batch system such as
// Slurm. The default implementations suit a scheduler without a queue.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual bool is_installed(const Environment& /*environment*/) const { return true; }

  // Fills in what the site's profile leaves open about the nodes, if the run has to be submitted.
  virtual void inspect_cluster(plan::Request& /*request*/, const Environment& /*environment*/) const {}

  [[nodiscard]] virtual JobPlan plan(const plan::Task& /*task*/, const plan::World& /*world*/) const {
    return {};
  }

  // Fails if the scheduler says that it would refuse one of the jobs.
  virtual void require_acceptable(const plan::Task& /*task*/, const plan::World& /*world*/) const {}

  // If the nodes lack this software, has one of them get it, and waits for that.
  virtual void provide_on_node(const plan::ExecutionEnvironment& /*execution*/,
                               const plan::Request& /*request*/, const plan::World& /*world*/) const {}

  // Carries out one session. `claim` makes the session this process's, or fails.
  virtual runs::Outcome start(plan::Task& task, execution::Session& session, const plan::World& world,
                              bool detach, const std::function<void()>& claim) const = 0;

  // The run as it stands, with the ending of any job that could not record that itself.
  [[nodiscard]] virtual execution::Record observe(const execution::RunFolder& run) const {
    return run.read();
  }

  // Each returns once nothing of the run is left running or waiting.
  [[nodiscard]] virtual execution::Record cancel(const execution::RunFolder& run,
                                                 const execution::Record& record) const = 0;
  virtual void withdraw(const execution::RunFolder& /*run*/, const execution::Record& /*record*/) const {}

  // For a folder that has been deleted. Returns whether anything of a run in it was left to stop.
  [[nodiscard]] virtual bool cancel_deleted(const fs::path& folder) const = 0;

  // If molrun is on a login node, and should be on a compute node for this request: runs it there with these
  // arguments, on this terminal, and returns the exit code. Only with `may_allocate` does it ask for a node.
  [[nodiscard]] virtual std::optional<int> run_on_node(const plan::Request& /*request*/,
                                                       const Strings& /*args*/, const plan::World& /*world*/,
                                                       bool /*may_allocate*/) const {
    return std::nullopt;
  }

  // The rest is for a molrun that a job's script has started.

  // The variables as they would be outside the job.
  [[nodiscard]] virtual Environment without_job(Environment environment) const { return environment; }

  // For a script that a person has submitted: makes the run that its jobs then find.
  virtual void adopt(const std::string& /*id*/, const plan::Task& /*task*/,
                     const plan::World& /*world*/) const {}

  // Does the work of a job that gets an image, which has this folder, and returns the exit code.
  [[nodiscard]] virtual int run_image_job(const fs::path& /*folder*/, const plan::World& /*world*/) const {
    fail(Fault::usage, "the scheduler " + name() + " has no jobs", "use molrun prepare");
  }

  // Does the work of the run's job with this number, counting from 1.
  [[nodiscard]] virtual runs::Outcome run_job(const execution::RunFolder& /*run*/, int /*number*/,
                                              const plan::World& /*world*/) const {
    fail(Fault::usage, "the scheduler " + name() + " has no jobs", "use molrun run");
  }
};

const std::vector<const Scheduler*>& all_schedulers();

// Fails if there is none of that name.
const Scheduler& scheduler_named(const std::string& name);

}  // namespace molrun::schedulers
