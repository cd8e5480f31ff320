// Finding a site's own GROMACS for HIP or SYCL, for the GPUs on which molrun's image has only OpenCL.
#pragma once

#include "plan/workload.hpp"

namespace molrun::workloads {

// Changes the request to use an image file in the site's store, or one of its modules, if there is such a
// build and the user has chosen no other software.
void prefer_site_build(plan::Request& request, const catalog::Recipe& recipe, bool may_change_runtime,
                       const plan::World& world);

}  // namespace molrun::workloads
