#include "runs/child_runs.hpp"

#include <algorithm>

#include "classes/limits.hpp"
#include "plan/child_runs.hpp"
#include "runs/steps.hpp"

namespace molrun::runs {
namespace {

// Even on a smaller machine, so many may run at once: a step that keeps no CPU often waits for something
// else.
constexpr int fewest_side_by_side = 4;

[[noreturn]] void reject_busy_child(const fs::path& folder) {
  fail(Fault::usage, "another molrun is at work on " + folder.string(), "let it finish");
}

double share_of_step(const plan::Step& step, const plan::Task& task, const plan::Plan& plan) {
  if (step.call) return 0;
  if (step.is_timing || step.nodes > 1) return 1;
  const double cpus =
      task.request.cpus.value_or(step.cpus == 0 && step.uses_run_cpus ? plan.cpus : step.cpus);
  const auto gpus_here = static_cast<double>(plan::execution_of(task, step).lease_request.candidates.size());
  return std::max(cpus / task.facts.machine.usable_cpus, step.gpus / std::max(1.0, gpus_here));
}

}  // namespace

double least_share(const host::Machine& machine) {
  return 1.0 / std::max(fewest_side_by_side, machine.usable_cpus);
}

double share_of_machine(const plan::Task& task, const plan::World& world) {
  if (!task.asked.sweep.empty() || classes::runs_one_at_a_time(task.asked)) return 1;
  double share = least_share(task.facts.machine);
  plan::for_each_planned_run(task, world, [&](const plan::PlannedRun& run) {
    if (run.plan.rate || run.plan.steps.empty()) share = 1;
    for (const plan::Step& step : run.plan.steps) {
      share = std::max(share, share_of_step(step, run.task, run.plan));
    }
  });
  return std::min(share, 1.0);
}

execution::Session child_session(const std::string& id, const plan::Task& task) {
  const execution::RunFolder run(task.facts.folder);
  execution::Session session =
      run.holds_run() ? next_session(run, run.last_session(), run.read()) : first_session(id, task);
  // It may have been resumed by itself.
  if (const execution::Record& last = session.record; session.number > 1 && execution::is_live(last.status) &&
                                                      !last.submitted &&
                                                      host::liveness(last.process) == host::Liveness::alive) {
    reject_busy_child(run.path());
  }
  open_session(session.record, task);
  session.record.jobs.clear();
  session.record.submitted = false;
  return session;
}

Outcome run_as_child(const std::string& id, plan::Task& task, const plan::World& world,
                     const execution::ExecutionOptions& options, const std::function<void()>& on_start) {
  execution::Session session = child_session(id, task);
  if (!session.run.claim_session(session.number, session.record)) reject_busy_child(session.run.path());
  if (on_start) on_start();
  return run_session(session, [&] {
    run_task(task, session, world, options);
    if (options.range.last.empty()) return;
    session.record.status = execution::Status::paused;
    session.record.headline = "waiting for its next job";
  });
}

}  // namespace molrun::runs
