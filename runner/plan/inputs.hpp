// Finding the files, folders and datasets that a request names.
#pragma once

#include "plan/facts.hpp"
#include "plan/request.hpp"
#include "plan/world.hpp"

namespace molrun::plan {

// `folder` is the run's.
std::vector<Input> locate_inputs(const Request& request, const catalog::Recipe& recipe,
                                 const fs::path& folder, const World& world);

// The input for one file, which the run keeps a copy of unless it is very large.
Input describe_file(const std::string& name, const fs::path& source, const fs::path& copy);

}  // namespace molrun::plan
