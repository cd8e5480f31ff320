#include "schedulers/slurm/slurm.hpp"

#include "plan/cluster_fit.hpp"
#include "schedulers/local.hpp"
#include "schedulers/slurm/control.hpp"
#include "schedulers/slurm/endings.hpp"
#include "schedulers/slurm/interactive.hpp"
#include "schedulers/slurm/jobs.hpp"
#include "schedulers/slurm/observation.hpp"
#include "schedulers/slurm/on_node.hpp"
#include "schedulers/slurm/submission.hpp"

namespace molrun {
namespace {

class Slurm final : public Scheduler {
 public:
  [[nodiscard]] std::string name() const override { return "slurm"; }
  [[nodiscard]] bool is_installed(const Environment& environment) const override {
    return has_slurm(environment);
  }

  void inspect_cluster(Request& request, const Environment& environment) const override {
    if (is_remote(request, environment)) learn_cluster(request, environment);
  }

  [[nodiscard]] JobPlan plan(const Task& task, const World& world) const override {
    if (!task.execution.is_remote) return {};
    const std::vector<PlannedJob> jobs = plan_jobs(task, world);
    return {jobs, script_for_all(jobs), jobs_section(task.request, jobs),
            minutes_of(task.request.slurm) ? std::optional(gpu_hours(task.request, jobs)) : std::nullopt};
  }

  void require_acceptable(const Task& task, const World& world) const override {
    if (task.execution.is_remote) test_jobs(task, world);
  }

  Outcome start(Task& task, Session& session, const World& world, bool detach,
                const std::function<void()>& claim) const override {
    if (!task.execution.is_remote)
      return start_here(task, session, world, detach, claim, explain_ending_of_job);
    claim();
    const Outcome submission = run_session(session, [&] {
      announce(session, world);
      submit(task, session, world);
    });
    return detach || !is_live(submission.record.status) ? submission : follow(session.run);
  }

  [[nodiscard]] Record observe(const RunFolder& run) const override {
    Record record = run.read();
    return record.submitted ? observe_jobs(run) : record;
  }

  // It may still be submitting, or have run inside an allocation.
  Record cancel(const RunFolder& run, const Record& record) const override {
    if (is_live(record.status) && !record.submitted) stop_process_of(record);
    if (run.read().jobs.empty()) return local().cancel(run, run.read());
    if (is_live(record.status)) return cancel_jobs(run);
    withdraw_jobs(run, record);
    return record;
  }

  void withdraw(const RunFolder& run, const Record& record) const override { withdraw_jobs(run, record); }

  [[nodiscard]] bool cancel_deleted(const fs::path& folder) const override { return cancel_jobs_in(folder); }

  [[nodiscard]] std::optional<int> run_on_node(const Request& request, const Strings& args,
                                               const World& world, bool may_allocate) const override {
    if (!is_remote(request, world.environment)) return move_to_node(request, args, world);
    return may_allocate ? std::optional(run_interactively(request, args, world)) : std::nullopt;
  }

  [[nodiscard]] Environment without_job(Environment environment) const override {
    environment.erase("SLURM_JOB_ID");
    return environment;
  }

  void adopt(const std::string& id, const Task& task, const World& world) const override {
    adopt_script(id, task, world);
  }

  [[nodiscard]] Outcome run_job(const RunFolder& run, int number, const World& world) const override {
    return run_on_first_node(run, number, world);
  }
};

}  // namespace

const Scheduler& slurm() {
  static const Slurm scheduler;
  return scheduler;
}

}  // namespace molrun
