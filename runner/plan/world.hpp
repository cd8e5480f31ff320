// What one invocation of molrun is given from outside.
#pragma once

#include "catalog/catalog.hpp"
#include "plan/workload.hpp"

namespace molrun::plan {

// The global context of one invocation of molrun: its environment variables, its catalog of recipes and
// images, and its workloads. It is passed in, so that tests can replace it.
struct World {
  Environment environment;
  catalog::Catalog catalog;
  Workloads workloads;
};

}  // namespace molrun::plan
