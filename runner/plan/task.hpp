// A request together with all that planning it takes.
#pragma once

#include "plan/execution_environment.hpp"

namespace molrun {

struct Task {
  Request asked;    // what the record keeps, so that a resume sees a recipe's new defaults
  Request request;  // with the recipe's image, GPUs and defaults filled in
  Recipe recipe;
  Workload workload;
  ExecutionEnvironment execution;
  Facts facts;
};

// Reads, but writes nothing. For a sweep, the task is that of its first point, in the sweep's own folder.
Task survey(Request request, Recipe recipe, const fs::path& folder, const World& world,
            bool gpus_elsewhere = false);

// The recipe of an earlier run: its source, or else the run's own copy.
Recipe reload_recipe(const Request& request, const fs::path& folder);

}  // namespace molrun
