// Finding the files, folders and datasets that a request names.
#pragma once

#include "plan/facts.hpp"
#include "plan/request.hpp"
#include "plan/world.hpp"

namespace molrun::plan {

// `folder` is the run's.
std::vector<Input> locate_inputs(const Request& request, const catalog::Recipe& recipe,
                                 const fs::path& folder, const World& world);

}  // namespace molrun::plan
