// Starting other programs. Each one's command line and exit code are logged with log_detail.
#pragma once

#include <csignal>
#include <memory>
#include <optional>
#include <string>

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun {
inline namespace support {

// The number that SpawnOptions::extra has in the child. It is above the numbers that shell scripts use.
inline constexpr int extra_descriptor = 19;

// How a child process is set up: its working folder, its descriptors and its signals.
struct SpawnOptions {
  fs::path directory;
  int in = -1;  // the descriptors for stdin, stdout and stderr; -1 for the default
  int out = -1;
  int err = -1;
  int extra = -1;               // a fourth descriptor, which the child finds as extra_descriptor
  bool interactive = false;     // keeps stdin and the terminal; otherwise the child has neither
  int orphan_signal = SIGTERM;  // what the child receives if molrun dies; 0 for nothing
  bool holds_signals =
      false;         // the child inherits molrun's blocked signals, so none can end it while it starts
  fs::path program;  // the file to run, if it is not argv[0]
};

// A child process. Destroying the object leaves the child running. Exit codes follow the shell: 128 + N for a
// child that signal N ended.
class Process {
 public:
  Process(const Command& command, const SpawnOptions& options);
  Process(Process&&) = default;  // only one object may wait for a child
  Process& operator=(Process&&) = default;

  [[nodiscard]] int pid() const { return pid_; }
  std::optional<int> poll();  // the exit code, or nothing while the child runs
  int wait();
  void signal(int number) const;
  void signal_group(int number) const;  // the child and its own children, unless it is interactive

 private:
  struct Child;  // Boost.Process's handle, which is kept out of this header

  std::shared_ptr<Child> child_;
  int pid_ = 0;
  std::optional<int> exit_code_;
};

// The exit code of a command that has ended, and what it wrote to stdout and stderr.
struct Output {
  int exit_code = 0;
  std::string out;
  std::string err;
};

// Runs a short command to its end.
Output capture(const Command& command, const fs::path& directory = {});

// The running molrun, even after an upgrade has replaced its file.
inline constexpr const char* own_program = "/proc/self/exe";

// The variables of this process.
Environment own_environment();

}  // namespace support
}  // namespace molrun
