// Looking at a cluster's modules from its login node, as one of its jobs would see them.
#pragma once

#include "catalog/site.hpp"
#include "support/process.hpp"

namespace molrun::runtimes {

// The modules with the word in their name that can be loaded once `loaded` are.
Strings available_modules(const std::string& word, const Strings& loaded, const catalog::Cluster& cluster,
                          const Environment& environment);

// Runs a short command with the cluster's modules and then the set-up. It fails if those cannot be loaded.
Output capture_with(const catalog::HostSetup& setup, const Strings& argv, const catalog::Cluster& cluster,
                    const Environment& environment);

}  // namespace molrun::runtimes
