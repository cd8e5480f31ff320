// Running the long programs that fill a store, with their output in a log and their progress on the terminal.
#pragma once

#include <functional>

#include "support/command.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace molrun::store {

// Runs programs such as `podman pull` or curl one at a time. It appends their output to one log, and shows
// the last line as progress.
class ToolRunner {
 public:
  // Each program gets these variables, unless its command sets them.
  explicit ToolRunner(fs::path log, Environment variables = {})
      : log_(std::move(log)), variables_(std::move(variables)) {}

  // Optional settings for running one program: a lock for it to hold, and its progress text.
  struct Options {
    // The descriptor of a lock. If given, the program holds the lock and runs to its end even if molrun is
    // killed.
    int lock = -1;
    std::function<std::string()> progress;  // the text to show instead of the program's last line
  };

  // Returns the exit code. After a signal it ends the program, and throws Stopped.
  int run(const std::string& label, Command command, const Options& options);
  int run(const std::string& label, const Command& command) { return run(label, command, {}); }

  // "cannot ACTION", with an excerpt of the last program's output.
  [[nodiscard]] Problem failure_to(const std::string& action, const std::string& usual_fix) const;
  [[noreturn]] void fail_to(const std::string& action, const std::string& usual_fix) const;

 private:
  fs::path log_;
  Environment variables_;
  std::uint64_t log_start_ = 0;
};

}  // namespace molrun::store
