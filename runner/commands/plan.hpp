// molrun plan, and the --plan of resume and reproduce.
#pragma once

#include "commands/new_run.hpp"
#include "plan/explanation.hpp"
#include "schedulers/scheduler.hpp"

namespace molrun::commands {

// The result of a dry run (`molrun plan`): the steps and jobs that a run would have, the reasons for them,
// and any problems that would stop it.
struct RunPreview {
  plan::Task task;
  plan::Plan plan;
  plan::Explanation explanation;
  schedulers::JobPlan submission;  // without jobs, unless the run would be submitted
};

// These two run no step and write nothing.
RunPreview plan_recipe(const ChosenRecipe& chosen, const RunOptions& options, const plan::World& world);
RunPreview preview_task(plan::Task surveyed, const plan::World& world, bool is_resume);

// The run as a shell script; for a cluster, as a script for sbatch.
std::string preview_script(const RunPreview& preview);

// The preview as sections for people to read.
report::Document preview_report(const RunPreview& preview);

}  // namespace molrun::commands
