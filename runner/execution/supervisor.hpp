// The supervisor: a small process for each step, which outlives molrun if need be. It runs the step's
// command, stops it gently when asked to or when molrun dies, and ends only when all of the step has.
#pragma once

#include <csignal>

#include "execution/attempt.hpp"
#include "execution/run_folder.hpp"
#include "support/process.hpp"

namespace molrun::execution {

// The signals that a supervisor acts on.
inline constexpr int stop_signal = SIGTERM;
inline constexpr int orphan_signal = SIGHUP;  // the same, but nobody asked: the step counts as interrupted
inline constexpr int kill_now_signal = SIGQUIT;

// The hidden command by which molrun starts itself as a supervisor.
inline constexpr const char* supervise_command = "--supervise";

// The step's output goes to its log. `lease` is the descriptor of the step's lease, or -1; the supervisor and
// the step inherit it, and the supervisor ends the lease.
Process start_supervisor(const Attempt& attempt, const AttemptStart& step, int lease);

// The supervisor's main function. Its attempt is the current folder. Returns the run if molrun has died, and
// so has left its summaries out of date.
std::optional<RunFolder> supervise();

bool is_supervised(const AttemptStart& step);

}  // namespace molrun::execution
