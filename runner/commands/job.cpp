#include "commands/job.hpp"

#include <climits>

#include "schedulers/scheduler.hpp"

namespace molrun::commands {

namespace {

const schedulers::Scheduler& scheduler_of_job(const Environment& environment) {
  return schedulers::scheduler_named(host::allocation_of(environment).value().scheduler);
}

}  // namespace

void require_job(std::int64_t number, const Environment& environment) {
  if (number < 1 || number > INT_MAX || !host::allocation_of(environment)) {
    fail(Fault::usage, "this is a job for Slurm to run", "submit its script with sbatch");
  }
}

void create_run_for_script(const execution::RunFolder& run, const ChosenRecipe& chosen, RunOptions options,
                           plan::World world) {
  const schedulers::Scheduler& scheduler = scheduler_of_job(world.environment);
  world.environment = scheduler.without_job(world.environment);  // to plan as on the login node
  options.folder = run.path();
  plan::Request request = build_request(chosen, options, world);
  request.scheduler = scheduler.name();
  const NewRun surveyed = survey_new_run(std::move(request), chosen, options, world);
  if (!run.holds_run()) run.require_unused();
  scheduler.adopt(surveyed.id, surveyed.task, world);
}

int do_image_job(const fs::path& folder, const plan::World& world) {
  require_job(1, world.environment);
  return scheduler_of_job(world.environment).run_image_job(folder, world);
}

JobResult do_job(const execution::RunFolder& run, int number, const plan::World& world) {
  const runs::Outcome outcome = scheduler_of_job(world.environment).run_job(run, number, world);
  std::error_code ignored;
  const bool logs_into_run = is_within(fs::read_symlink("/proc/self/fd/1", ignored), run.path());
  return {outcome, !execution::is_live(outcome.record.status) && !logs_into_run};
}

}  // namespace molrun::commands
