// Running the long programs that fill a store, with their output in a log and their progress on the terminal.
#pragma once

#include <functional>

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun {

class ToolRunner {
 public:
  explicit ToolRunner(fs::path log) : log_(std::move(log)) {}

  struct Options {
    int lock = -1;  // with one, the program runs to its end even if molrun is killed, and holds it meanwhile
    std::function<std::string()> progress;  // instead of its last line
  };

  // Returns the exit code. After a signal it ends the program, and throws Stopped.
  int run(const std::string& label, Command command, const Options& options);
  int run(const std::string& label, const Command& command) { return run(label, command, {}); }

  // "cannot ACTION", with what the last program said.
  [[noreturn]] void fail_to(const std::string& action, const std::string& usual_fix) const;

 private:
  fs::path log_;
  std::uint64_t log_start_ = 0;
};

}  // namespace molrun
