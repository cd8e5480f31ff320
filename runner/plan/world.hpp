// What one invocation of molrun is given from outside.
#pragma once

#include "catalog/catalog.hpp"
#include "plan/workload.hpp"

namespace molrun {

struct World {
  Environment environment;
  Catalog catalog;
  Workloads workloads;
};

}  // namespace molrun
