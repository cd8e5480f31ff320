// The module with the kernels for AMD's GPUs: where it is, and building it against a machine's own ROCm.
#pragma once

#include "store/chores.hpp"

namespace molrun {

// One that the user has built, or else one built for all users, or else the one that was built with molrun.
// It may be absent.
fs::path find_hip_module(const Environment& environment);

// The GPUs that it has code for, such as gfx90a.
Strings targets_in(const fs::path& module);

// In that version of ROCm. Without a version, the one that the environment leads to.
fs::path find_hipcc(const std::string& rocm, const Environment& environment);

// For all users if this one may write to molrun's installation. Without targets, for those of the Instinct
// GPUs that the compiler knows.
fs::path build_hip_module(const fs::path& hipcc, Strings targets, const Environment& environment,
                          Chores& chores);

}  // namespace molrun
