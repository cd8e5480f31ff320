// Messages and progress. They go to stderr, which leaves stdout to results, and messages also go to a log
// file.
#pragma once

#include <optional>
#include <string>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/time.hpp"

namespace molrun {
inline namespace support {

void say(const std::string& message);
void warn(const std::string& message);
void complain(const Problem& problem);

// A debug message, such as a command or a decision. It always goes to the log file, and to stderr only after
// show_details().
void log_detail(const std::string& message);

// What --verbose does. It affects this process and its forks, but no program that they start.
void show_details();

// From now on, appends every message to this file, with a time stamp, instead of to any earlier file. The
// first call also writes the last thousand messages from before it. No descriptor is kept open, and a file
// that cannot be written is ignored.
void log_to_file(const fs::path& file);

// For a child run that shares the terminal with others: its messages start with this, and its progress is not
// redrawn in place.
void add_message_prefix(const std::string& prefix);

// Asks on the terminal; false if there is none.
bool confirm(const std::string& question);

// Calls `read`, and turns an Error into a warning, so that one unreadable item does not hide the others.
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

// Shows the progress of a long task. On a terminal it redraws one line; elsewhere it prints a line now and
// then.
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

}  // namespace support
}  // namespace molrun
