// What one invocation of molrun is given from outside.
#pragma once

#include "catalog/catalog.hpp"
#include "plan/workload.hpp"

namespace molrun::plan {

// The environment variables, the catalog and the workloads. They are passed in, so that tests can replace
// them.
struct World {
  Environment environment;
  catalog::Catalog catalog;
  Workloads workloads;
};

}  // namespace molrun::plan
