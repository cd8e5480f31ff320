// Slurm as a scheduler. The other files of this folder do its work.
#include "execution/provision.hpp"
#include "plan/cluster_fit.hpp"
#include "plan/cluster_survey.hpp"
#include "schedulers/local.hpp"
#include "schedulers/slurm/control.hpp"
#include "schedulers/slurm/endings.hpp"
#include "schedulers/slurm/image_jobs.hpp"
#include "schedulers/slurm/interactive.hpp"
#include "schedulers/slurm/jobs.hpp"
#include "schedulers/slurm/observation.hpp"
#include "schedulers/slurm/on_node.hpp"
#include "schedulers/slurm/submission.hpp"
#include "support/console.hpp"
#include "support/places.hpp"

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
    std::vector<PlannedJob> image_jobs;
    execution::for_each_software(
        task, world, [&](const plan::ExecutionEnvironment& execution, const plan::Request& request) {
          if (const auto job = plan_image_job(execution, request)) image_jobs.push_back(*job);
        });
    return {jobs, image_jobs, script_for_all(jobs), jobs_section(task.request, image_jobs, jobs),
            catalog::minutes_of(task.request.slurm) ? std::optional(gpu_hours(task.request, jobs))
                                                    : std::nullopt};
  }

  void require_acceptable(const plan::Task& task, const plan::World& world) const override {
    if (task.execution.is_remote) test_jobs(task, world);
  }

  void provide_on_node(const plan::ExecutionEnvironment& execution, const plan::Request& request,
                       const plan::World& world) const override {
    if (!execution.is_remote || !execution::missing_software(execution) || !is_installed(world.environment)) {
      return;
    }
    if (const auto problems = plan::submission_problems(request, world.environment); !problems.empty()) {
      return warn(format_problem(
          {problems.front().message + ", so this work is done on the login node instead of in a job",
           problems.front().hint}));
    }
    const fs::path log = user_places(world.environment).cache / "images/download.log";
    if (const auto job = start_image_job(execution, request, world, log)) await_image_job(*job);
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

  [[nodiscard]] int run_image_job(const fs::path& folder, const plan::World& world) const override {
    return get_image_on_node(folder, world);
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
