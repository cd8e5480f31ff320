// What molrun says while it works. All of it goes to stderr, which leaves stdout to results.
#pragma once

#include <optional>
#include <string>

#include "support/error.hpp"
#include "support/time.hpp"

namespace molrun {

void say(const std::string& message);
void warn(const std::string& message);
void complain(const Problem& problem);

// For a child run that shares the terminal with others: its messages start with this, and its progress is not
// redrawn in place.
void add_message_prefix(const std::string& prefix);

// Asks on the terminal; false if there is none.
bool confirm(const std::string& question);

// For where one thing that cannot be read must not hide the others.
template <typename Read>
void or_warn(const Read& read) {
  try {
    read();
  } catch (const Error& error) {
    warn(error.what());
  }
}

// "message", then the excerpt, the cause and the hint on indented lines.
std::string format_problem(const Problem& problem);

// Estimates the time left from how fast the finished fraction has grown since it was first seen, so that
// a slow start-up does not count.
class Forecast {
 public:
  std::optional<double> seconds_left(double fraction, double elapsed);

 private:
  std::optional<double> first_fraction_;
  double first_elapsed_ = 0;
};

// On a terminal, one line that is redrawn in place; elsewhere a plain line now and then.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(const std::string& text);

 private:
  Stopwatch age_;
  double next_plain_line_ = 10;
};

}  // namespace molrun
