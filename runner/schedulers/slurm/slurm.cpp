// Slurm as a scheduler. The other files of this folder do its work.
#include "plan/cluster_survey.hpp"
#include "schedulers/local.hpp"
#include "schedulers/slurm/control.hpp"
#include "schedulers/slurm/endings.hpp"
#include "schedulers/slurm/interactive.hpp"
#include "schedulers/slurm/jobs.hpp"
#include "schedulers/slurm/observation.hpp"
#include "schedulers/slurm/on_node.hpp"
#include "schedulers/slurm/submission.hpp"

namespace molrun::schedulers {
namespace {

class Slurm final : public Scheduler {
 public:
  [[nodiscard]] std::string name() const override { return "slurm"; }
  [[nodiscard]] bool is_installed(const Environment& environment) const override {
    return host::has_slurm(environment);
  }

  void inspect_cluster(plan::Request& request, const Environment& environment) const override {
    if (plan::is_remote(request, environment)) plan::learn_cluster(request, environment);
  }

  [[nodiscard]] JobPlan plan(const plan::Task& task, const plan::World& world) const override {
    if (!task.execution.is_remote) return {};
    const std::vector<PlannedJob> jobs = plan_jobs(task, world);
    return {jobs, script_for_all(jobs), jobs_section(task.request, jobs),
            catalog::minutes_of(task.request.slurm) ? std::optional(gpu_hours(task.request, jobs))
                                                    : std::nullopt};
  }

  void require_acceptable(const plan::Task& task, const plan::World& world) const override {
    if (task.execution.is_remote) test_jobs(task, world);
  }

  runs::Outcome start(plan::Task& task, execution::Session& session, const plan::World& world, bool detach,
                      const std::function<void()>& claim) const override {
    if (!task.execution.is_remote) {
      return start_here(task, session, world, detach, claim, explain_ending_of_job);
    }
    claim();
    const runs::Outcome submission = runs::run_session(session, [&] {
      runs::announce(session, world);
      submit(task, session, world);
    });
    return detach || !execution::is_live(submission.record.status) ? submission : follow(session.run);
  }

  [[nodiscard]] execution::Record observe(const execution::RunFolder& run) const override {
    execution::Record record = run.read();
    return record.submitted ? observe_jobs(run) : record;
  }

  // It may still be submitting, or have run inside an allocation.
  [[nodiscard]] execution::Record cancel(const execution::RunFolder& run,
                                         const execution::Record& record) const override {
    if (execution::is_live(record.status) && !record.submitted) stop_process_of(record);
    if (run.read().jobs.empty()) return scheduler_named(plan::local_scheduler).cancel(run, run.read());
    if (execution::is_live(record.status)) return cancel_jobs(run);
    withdraw_jobs(run, record);
    return record;
  }

  void withdraw(const execution::RunFolder& run, const execution::Record& record) const override {
    withdraw_jobs(run, record);
  }

  [[nodiscard]] bool cancel_deleted(const fs::path& folder) const override { return cancel_jobs_in(folder); }

  [[nodiscard]] std::optional<int> run_on_node(const plan::Request& request, const Strings& args,
                                               const plan::World& world, bool may_allocate) const override {
    if (!plan::is_remote(request, world.environment)) return move_to_node(request, args, world);
    return may_allocate ? std::optional(run_interactively(request, args, world)) : std::nullopt;
  }

  [[nodiscard]] Environment without_job(Environment environment) const override {
    environment.erase("SLURM_JOB_ID");
    return environment;
  }

  void adopt(const std::string& id, const plan::Task& task, const plan::World& world) const override {
    adopt_script(id, task, world);
  }

  [[nodiscard]] runs::Outcome run_job(const execution::RunFolder& run, int number,
                                      const plan::World& world) const override {
    return run_on_first_node(run, number, world);
  }
};

}  // namespace

const Scheduler& slurm_scheduler() {
  static const Slurm scheduler;
  return scheduler;
}

}  // namespace molrun::schedulers
