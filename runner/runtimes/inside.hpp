// Code for the runtimes that share the host's processes and devices: Apptainer, Enroot, Pyxis and the host.
// Each treats variables and the working folder differently, so a shell around the command sets both.
#pragma once

#include "runtimes/runtime.hpp"

namespace molrun::runtimes {

// The exit code and the message of that shell if the set-up fails.
inline constexpr int setup_failed = 125;
inline constexpr std::string_view setup_complaint = "molrun: the environment could not be set up";

// A file in the run folder that is there while a step is being stopped. Its ranks then exit with 0, since
// srun would take the first that has written its checkpoint for a failure, and kill the others.
inline fs::path stop_notice(const std::string& mark) { return "state/stopping-" + mark; }

// The command with that shell around it, to run in a container. The shell unsets `leaked`: variables that are
// meant for the runtime, and name folders that the container lacks.
Strings inside_container(const Launch& launch, const Strings& leaked = {});

// The same for the host. `setup` are lines for bash that come first.
Strings on_host(const Launch& launch, const Strings& setup);

// srun and its options, for a step of the job that molrun is in.
Strings srun_for(const Launch& launch);

// srun_for(launch) if the launch has several ranks; otherwise empty.
Strings srun_if_parallel(const Launch& launch);

// A launch that runs `argv` once on each of the launch's nodes.
Launch on_each_node(Launch launch, const Strings& argv);

// Sorts the mounts so that a folder is mounted before anything inside it.
std::vector<catalog::Mount> outermost_first(std::vector<catalog::Mount> mounts);

// Fails if the exit code and the end of the output show that the program never started. The runtime's own
// error messages begin with one of `complaints`.
void require_started_inside(const std::string& runtime, const Strings& complaints, const std::string& program,
                            int exit_code, const std::string& output);

}  // namespace molrun::runtimes
