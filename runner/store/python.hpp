// Python environments that molrun makes with uv, for sites without containers.
#pragma once

#include "catalog/site.hpp"
#include "store/tool_runner.hpp"

namespace molrun::store {

// The environment's folder below `data`. Its name depends on the packages.
fs::path venv_for(const std::string& name, const catalog::PythonPackages& packages, const fs::path& data);

// False only if the set-up needs an environment that uv has not made yet.
bool is_made(const catalog::HostSetup& setup);

// `variables` are for uv, and say where its caches are.
void provide_venv(const catalog::HostSetup& setup, const Environment& variables,
                  const Environment& environment, ToolRunner& tools);

}  // namespace molrun::store
