// molrun build-kernels
#pragma once

#include <optional>

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun::commands {

// The module of GPU kernels that was built, and the compiler that built it.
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
