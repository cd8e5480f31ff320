// molrun job, which the scripts for Slurm call.
#pragma once

#include <cstdint>

#include "commands/new_run.hpp"
#include "runs/sessions.hpp"

namespace molrun::commands {

// The result of one Slurm job of a run: the run's state afterwards, and whether this process should print it.
struct JobResult {
  runs::Outcome outcome;
  bool should_print =
      false;  // false if the run goes on, or if another molrun follows it and prints the result
};

// Fails unless molrun runs inside a Slurm job and the number can be that of one of a run's jobs.
void require_job(std::int64_t number, const Environment& environment);

// For a script from `molrun plan --script` that the user has submitted: creates the run, with the jobs of
// that plan.
void create_run_for_script(const execution::RunFolder& run, const ChosenRecipe& chosen, RunOptions options,
                           plan::World world);

// Does the work of a job that gets an image. `folder` is the job's own. Returns the exit code.
int do_image_job(const fs::path& folder, const plan::World& world);

// Does the work of the run's job with this number, counting from 1.
JobResult do_job(const execution::RunFolder& run, int number, const plan::World& world);

}  // namespace molrun::commands
