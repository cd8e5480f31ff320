// Signals are never handled asynchronously: they are held, and taken where molrun waits.
#pragma once

#include <chrono>
#include <csignal>
#include <exception>
#include <string>

namespace molrun {

using Milliseconds = std::chrono::milliseconds;

// The time is nearly up. Slurm sends it to molrun alone, shortly before a job's limit.
inline constexpr int time_warning = SIGUSR1;

// Thrown when a signal asks molrun to stop.
struct Stopped : std::exception {
  explicit Stopped(int signal_number) : signal(signal_number) {}
  int signal;
};

// From here on SIGINT, SIGTERM, SIGQUIT, SIGUSR1 and SIGHUP (unless under nohup) do not end the process.
void hold_signals();

// Waits until a child changes state or the time is up, and returns 0, or until a held signal arrives,
// and returns its number.
int wait_for_signal(Milliseconds timeout);

// As wait_for_signal, but it leaves children to others.
int wait_for_stop(Milliseconds timeout);

// As wait_for_signal, but a held signal throws Stopped.
void pause_or_stop(Milliseconds timeout);

// For long computations: throws Stopped if a held signal has arrived.
void throw_if_stopped();

std::string signal_name(int signal);

}  // namespace molrun
