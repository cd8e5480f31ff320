#include "support/console.hpp"

#include <poll.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "support/process.hpp"
#include "support/signals.hpp"
#include "support/text.hpp"

namespace molrun {
namespace {

constexpr const char* clear_line = "\r\x1b[K";

std::string message_prefix;

bool can_redraw() {
  static const bool is_dumb = variable(own_environment(), "TERM") == "dumb";
  return !is_dumb && ::isatty(STDERR_FILENO) == 1;  // which changes when a run detaches
}

void log(spdlog::level::level_enum level, const std::string& message) {
  static spdlog::logger logger("molrun", std::make_shared<spdlog::sinks::stderr_sink_st>());
  const std::string wipe = can_redraw() ? clear_line : "";
  logger.set_pattern(wipe + (level == spdlog::level::info ? "%v" : "%l: %v"));
  logger.log(level, spdlog::string_view_t(printable(message_prefix + message)));
}

// A line that wraps could not be redrawn.
std::string fit_to_terminal(std::string line) {
  winsize size{};
  ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const std::size_t columns = size.ws_col > 0 ? size.ws_col : 80;
  while (!line.empty() && (width_of(line) >= columns || !is_utf8(line))) line.pop_back();
  return line;
}

}  // namespace

void add_message_prefix(const std::string& prefix) { message_prefix += prefix; }

void say(const std::string& message) { log(spdlog::level::info, message); }

void warn(const std::string& message) { log(spdlog::level::warn, message); }

void complain(const Problem& problem) { log(spdlog::level::err, format_problem(problem)); }

bool confirm(const std::string& question) {
  if (::isatty(STDIN_FILENO) != 1 || ::isatty(STDERR_FILENO) != 1) return false;
  std::fputs(printable(question + " [y/N] ").c_str(), stderr);
  for (pollfd input{.fd = STDIN_FILENO, .events = POLLIN}; ::poll(&input, 1, 100) == 0;) throw_if_stopped();
  std::array<char, 16> answer{};
  return std::fgets(answer.data(), answer.size(), stdin) != nullptr &&
         is_one_of(lower_case(trim(answer.data())), {"y", "yes"});
}

std::string format_problem(const Problem& problem) {
  std::string text = problem.message;
  if (!problem.excerpt.empty()) text += "\n  | " + join(split(problem.excerpt, '\n'), "\n  | ");
  if (!problem.cause.empty()) text += "\n  cause: " + problem.cause;
  if (!problem.hint.empty()) text += "\n  hint: " + problem.hint;
  return text;
}

std::optional<double> Forecast::seconds_left(double fraction, double elapsed) {
  if (!first_fraction_) {
    first_fraction_ = fraction;
    first_elapsed_ = elapsed;
  }
  if (fraction <= *first_fraction_) return std::nullopt;
  return (elapsed - first_elapsed_) * (1 - fraction) / (fraction - *first_fraction_);
}

ProgressLine::~ProgressLine() {
  if (can_redraw()) std::fputs(clear_line, stderr);
}

void ProgressLine::show(const std::string& text) {
  if (can_redraw() && message_prefix.empty()) {
    const std::string line = replace_all(printable(text.substr(0, 1000)), "\t", " ");
    std::fputs((clear_line + fit_to_terminal(line)).c_str(), stderr);
  } else if (age_.seconds() >= next_plain_line_) {
    say(text);
    // Ever rarer, so that the log of a day's run stays short.
    next_plain_line_ = age_.seconds() + std::clamp(age_.seconds() / 4, 10.0, 600.0);
  }
}

}  // namespace molrun
