// Planning the runs that steps start. A step that is a recipe is a whole run, in a folder of the step's name.
#pragma once

#include "plan/sweep.hpp"

namespace molrun::plan {

// For starting the child: it reads its parent's copies of its recipe and inputs, which all have to exist.
// `found_folders` are those of an earlier session at the child run, if there was one.
Task survey_child(const Task& parent, const Step& step, const World& world,
                  const std::map<std::string, std::vector<fs::path>>& found_folders = {});

// The provisional plan of a nested run (a step that calls another recipe), made before the earlier steps have
// run, so that it can be checked and shown.
struct ChildPreview {
  Task task;
  Plan plan;  // without steps, if those depend on results that are not known yet
};

ChildPreview preview_child(const Task& parent, const Step& step, const World& world);

// Visits every run that the task stands for: itself or its points, and their children, at any depth. Both
// `molrun plan` and `molrun run` check a request this way, and so find the same faults.
void for_each_planned_run(const Task& task, const World& world,
                          const std::function<void(const PlannedRun&)>& visit);

}  // namespace molrun::plan
