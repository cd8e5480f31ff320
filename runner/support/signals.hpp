// Signals are never handled asynchronously: they are blocked, and received where molrun waits.
#pragma once

#include <chrono>
#include <csignal>
#include <exception>
#include <string>

namespace molrun {
inline namespace support {

// A duration in milliseconds, for timeouts and delays.
using Milliseconds = std::chrono::milliseconds;

// The signal that Slurm sends to molrun, and not to its steps, shortly before a job's time limit.
inline constexpr int time_warning = SIGUSR1;

// Thrown when a signal asks molrun to stop.
struct Stopped : std::exception {
  explicit Stopped(int signal_number) : signal(signal_number) {}
  int signal;
};

// Blocks ("holds") SIGINT, SIGTERM, SIGQUIT, SIGUSR1 and, unless under nohup, SIGHUP.
void hold_signals();

// Waits until a child changes state or the time is up, and returns 0, or until a held signal arrives,
// and returns its number.
int wait_for_signal(Milliseconds timeout);

// As wait_for_signal, but a child's change of state does not end the wait.
int wait_for_stop(Milliseconds timeout);

// As wait_for_signal, but a held signal throws Stopped.
void pause_or_stop(Milliseconds timeout);

// For long computations: throws Stopped if a held signal has arrived.
void throw_if_stopped();

std::string signal_name(int signal);

}  // namespace support
}  // namespace molrun
