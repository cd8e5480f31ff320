// molrun plan, and the --plan of resume and reproduce.
#pragma once

#include "commands/new_run.hpp"
#include "plan/explanation.hpp"
#include "schedulers/scheduler.hpp"

namespace molrun {

// What a run would do, why, and what stands in its way.
struct RunPreview {
  Task task;
  Plan plan;
  Explanation explanation;
  JobPlan submission;  // without jobs, unless the run would be submitted
};

// These two run no step and write nothing.
RunPreview plan_recipe(const ChosenRecipe& chosen, const RunOptions& options, const World& world);
RunPreview preview_task(Task surveyed, const World& world, bool is_resume);

// The run as a shell script; for a cluster, as a script for sbatch.
std::string preview_script(const RunPreview& preview);

// The preview as sections for people to read.
Document preview_report(const RunPreview& preview);

}  // namespace molrun
