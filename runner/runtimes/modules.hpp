// A cluster's modules: loading them in a job, and looking at them from the login node as a job would see
// them.
#pragma once

#include "catalog/site.hpp"
#include "support/process.hpp"

namespace molrun::runtimes {

// The lines of bash with which a job loads the cluster's own modules; empty if there are none.
std::string load_job_modules(const catalog::Cluster& cluster);

// The modules with the word in their name that can be loaded once `loaded` are.
Strings available_modules(const std::string& word, const Strings& loaded, const catalog::Cluster& cluster,
                          const Environment& environment);

// Runs a short command with the cluster's modules and then the set-up. It fails if those cannot be loaded.
Output capture_with(const catalog::HostSetup& setup, const Strings& argv, const catalog::Cluster& cluster,
                    const Environment& environment);

}  // namespace molrun::runtimes
