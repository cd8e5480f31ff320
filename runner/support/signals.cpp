#include "support/signals.hpp"

#include <array>
#include <csignal>

namespace molrun {
inline namespace support {
namespace {

sigset_t held_signals() {
  sigset_t held;
  pthread_sigmask(SIG_BLOCK, nullptr, &held);
  return held;
}

int take_signal(const sigset_t& signals, Milliseconds timeout) {
  const timespec limit{.tv_sec = timeout.count() / 1000, .tv_nsec = timeout.count() % 1000 * 1'000'000};
  const int signal = sigtimedwait(&signals, nullptr, &limit);
  return signal < 0 || signal == SIGCHLD ? 0 : signal;
}

}  // namespace

void hold_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGCHLD}) sigaddset(&signals, signal);
  struct sigaction hang_up {};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_SETMASK, &signals, nullptr);
  std::signal(SIGCHLD, SIG_DFL);  // if the parent ignored it, exit codes would be thrown away
  std::signal(SIGPIPE, SIG_IGN);  // `molrun run ... | head` must not end the run
}

int wait_for_signal(Milliseconds timeout) { return take_signal(held_signals(), timeout); }

void pause_or_stop(Milliseconds timeout) {
  if (const int signal = wait_for_signal(timeout)) throw Stopped(signal);
}

int wait_for_stop(Milliseconds timeout) {
  sigset_t signals = held_signals();
  sigdelset(&signals, SIGCHLD);
  return take_signal(signals, timeout);
}

void throw_if_stopped() {
  if (const int signal = wait_for_stop(Milliseconds(0))) throw Stopped(signal);
}

std::string signal_name(int signal) {
  // As Linux numbers them. glibc has these names only from 2.32.
  constexpr std::array names{"HUP",  "INT",  "QUIT", "ILL",  "TRAP", "ABRT", "BUS",    "FPE",  "KILL",
                             "USR1", "SEGV", "USR2", "PIPE", "ALRM", "TERM", "STKFLT", "CHLD", "CONT",
                             "STOP", "TSTP", "TTIN", "TTOU", "URG",  "XCPU", "XFSZ"};
  const auto index = static_cast<std::size_t>(signal - 1);
  return index < names.size() ? std::string("SIG") + names.at(index) : "signal " + std::to_string(signal);
}

}  // namespace support
}  // namespace molrun
