// The parts of a site that both records and `molrun show` hold as JSON.
#pragma once

#include "catalog/site.hpp"
#include "support/json.hpp"

namespace molrun {

MOLRUN_JSON(Mount, source, target, read_only)
MOLRUN_JSON(HostSetup, modules, source, conda, venv, rocm)

}  // namespace molrun
