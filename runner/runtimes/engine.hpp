// What Podman and Docker have in common: most of `run`.
#pragma once

#include "runtimes/runtime.hpp"

namespace molrun::runtimes {

// --mount takes a line of CSV, which unlike --volume can spell any path. Apptainer has it too.
std::string mount_option(const catalog::Mount& mount);

// "run" with its options, the engine's `own` among them; then the image and the command.
Strings run_arguments(const Launch& launch, const Strings& own);

// What the machine lacks, with either engine, for the launch's GPUs.
std::vector<Problem> container_problems(const Launch& launch);

// Fails if the exit code and the end of the output show that the program never started.
void require_container_started(const std::string& engine, const std::string& program, int exit_code,
                               const std::string& output);

}  // namespace molrun::runtimes
