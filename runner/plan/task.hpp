// A request together with all that planning it takes.
#pragma once

#include "plan/execution_environment.hpp"
#include "plan/facts.hpp"
#include "plan/request.hpp"
#include "plan/world.hpp"

namespace molrun::plan {

// The complete input of the planner for one run: the user's request, the loaded recipe, the chosen runtime
// and image, and what was found out about the machine and the input files.
struct Task {
  Request asked;    // what the record keeps, so that a resume sees a recipe's new defaults
  Request request;  // with the recipe's image, GPUs and defaults filled in
  catalog::Recipe recipe;
  InspectedWorkload workload;
  ExecutionEnvironment execution;
  std::map<std::string, ExecutionEnvironment>
      step_images;  // for steps with an image of their own, by its name
  Facts facts;
  std::string reason_for_image;  // if the workload has chosen it
  bool gpus_elsewhere = false;   // it is in a job that has none of the run's GPUs
};

// Reads what the request refers to, but writes nothing. For a sweep, the task is that of its first point, in
// the sweep's own folder.
Task survey(Request request, catalog::Recipe recipe, const fs::path& folder, const World& world,
            bool gpus_elsewhere = false);

// Lets the recipe's workload, if it has one, read the files that the task's parameters name. The task gains
// the inputs, images and defaults that the workload asks for.
void inspect_workload(Task& task, const World& world);

// Gives the task the inputs and defaults that its workload has asked for.
void apply_inspection(Task& task);

// The task's request, as it would be if the image of some of its steps were the run's.
Request request_for_image(const Task& task, const std::string& step_image);

const ExecutionEnvironment& execution_of(const Task& task, const Step& step);

// What the survey has found, for all the task's images and for its workload.
Strings notes_of(const Task& task);
Strings warnings_of(const Task& task);
std::vector<Problem> problems_of(const Task& task);

// The recipe of an earlier run: its source, or else the run's own copy.
catalog::Recipe reload_recipe(const Request& request, const fs::path& folder,
                              const catalog::Catalog& catalog);

}  // namespace molrun::plan
