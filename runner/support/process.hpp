// Starting other programs.
#pragma once

#include <csignal>
#include <optional>
#include <string>

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun {

// Above those that shell scripts use by number.
inline constexpr int extra_descriptor = 19;

struct SpawnOptions {
  fs::path directory;
  int in = -1;  // descriptors; -1 for the default
  int out = -1;
  int err = -1;
  int extra = -1;               // one more for the child, which finds it as extra_descriptor
  bool interactive = false;     // keeps stdin and the terminal; otherwise the child has neither
  int orphan_signal = SIGTERM;  // what the child receives if molrun dies; 0 for nothing
  bool holds_signals = false;   // it starts with molrun's held signals held, so that none is too early for it
  fs::path program;             // if it is not argv[0]
};

// Exit codes follow the shell: 128 + N for a child that signal N ended.
class Process {
 public:
  Process(const Command& command, const SpawnOptions& options);
  Process(Process&&) = default;  // only one object may wait for a child
  Process& operator=(Process&&) = default;

  [[nodiscard]] int pid() const { return pid_; }
  std::optional<int> poll();
  int wait();
  void signal(int number) const;
  void signal_group(int number) const;  // the child and its own children, unless it is interactive

 private:
  void reap(int flags);

  int pid_ = 0;
  std::optional<int> exit_code_;
};

struct Output {
  int exit_code = 0;
  std::string out;
  std::string err;
};

// Runs a short command to its end.
Output capture(const Command& command, const fs::path& directory = {});

// The running molrun, even after an upgrade has replaced its file.
inline constexpr const char* own_program = "/proc/self/exe";

Environment own_environment();

}  // namespace molrun
