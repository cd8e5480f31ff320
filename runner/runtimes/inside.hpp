// What the runtimes that share the host's processes and devices have in common. Each of them mangles
// variables and folders in its own way, so a shell inside sets those up.
#pragma once

#include "runtimes/runtime.hpp"

namespace molrun {

// The exit code of that shell if it cannot, and its last words.
inline constexpr int setup_failed = 125;
inline constexpr std::string_view setup_complaint = "molrun: the environment could not be set up";

// A file in the run folder that is there while a step is being stopped. Its ranks then exit with 0, since
// srun would take the first that has written its checkpoint for a failure, and kill the others.
inline fs::path stop_notice(const std::string& mark) { return "state/stopping-" + mark; }

// The command for a container.
Strings inside_container(const Launch& launch);

// The command for the host. `setup` are lines for bash that come first.
Strings on_host(const Launch& launch, const Strings& setup);

// srun and its options, for a step of the job that molrun is in.
Strings srun_for(const Launch& launch);

// That, if the launch has several ranks.
Strings srun_if_parallel(const Launch& launch);

// Once on each of the launch's nodes.
Launch on_each_node(Launch launch, const Strings& argv);

// Each after those that it lies in.
std::vector<Mount> outermost_first(std::vector<Mount> mounts);

// Fails if this ending, with `output` last, shows that the program never started. A failure of the runtime's
// own begins with one of `complaints`.
void require_started_inside(const std::string& runtime, const Strings& complaints, const std::string& program,
                            int exit_code, const std::string& output);

}  // namespace molrun
