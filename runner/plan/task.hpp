// A request together with all that planning it takes.
#pragma once

#include <memory>

#include "catalog/catalog.hpp"
#include "plan/request.hpp"
#include "plan/workload.hpp"
#include "runtimes/runtime.hpp"
#include "store/image_chain.hpp"

namespace molrun {

// What one invocation of molrun is given from outside.
struct World {
  Environment environment;
  Catalog catalog;
  Workloads workloads;
};

// The runtime and the image that a request means.
struct Software {
  std::unique_ptr<Runtime> runtime;
  ImageChain image;  // empty if the runtime uses none
};

struct Task {
  Request asked;    // what the record keeps, so that a resume sees a recipe's new defaults
  Request request;  // with the recipe's image and defaults filled in
  Recipe recipe;
  Workload workload;
  Software software;
  Facts facts;
};

// These read, but start nothing and write nothing.
Software choose_software(const Request& request, const World& world);
Task survey(Request request, Recipe recipe, const fs::path& folder, const World& world);

// What this machine lacks for the task's storage and CPUs.
std::vector<Problem> missing_resources(const Request& request, const Machine& machine);

// The recipe of an earlier run: its source, or else the run's own copy.
Recipe reload_recipe(const Request& request, const fs::path& folder);

}  // namespace molrun
