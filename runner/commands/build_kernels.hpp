// molrun build-kernels
#pragma once

#include <optional>

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun::commands {

// The result of `molrun build-kernels`: the file of compiled GPU kernels, its targets, and the compiler used.
struct BuiltKernels {
  fs::path module;
  Strings targets;  // such as gfx90a
  fs::path compiler;
};

// Builds with the hipcc of that ROCm version in /opt, or else the one that the environment leads to. Without
// targets, it builds for the Instinct GPUs that the compiler knows.
BuiltKernels build_kernels(const std::optional<std::string>& rocm, const Strings& targets,
                           const Environment& environment);

}  // namespace molrun::commands
