#include "support/console.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <deque>
#include <tuple>

#include "support/process.hpp"
#include "support/signals.hpp"
#include "support/text.hpp"

namespace molrun {
inline namespace support {
namespace {

constexpr const char* clear_line = "\r\x1b[K";

std::string message_prefix;

bool can_redraw() {
  static const bool is_dumb = variable(own_environment(), "TERM") == "dumb";
  return !is_dumb && ::isatty(STDERR_FILENO) == 1;  // which changes when a run detaches
}

// spdlog's own file sinks keep a buffered descriptor, which a fork would share and a detaching run closes.
// This one opens the file for each message.
class LogFileSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  LogFileSink()
      : base_sink(std::make_unique<spdlog::pattern_formatter>("%Y-%m-%dT%H:%M:%S.%eZ [%P] %l: %v",
                                                              spdlog::pattern_time_type::utc)) {}

  void write_to(const fs::path& file) {
    path_ = file;
    flush_();
  }

 private:
  static constexpr std::size_t most_pending_lines = 1000;

  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    if (pending_.size() == most_pending_lines) pending_.pop_front();
    pending_.emplace_back(line.data(), line.size());
    flush_();
  }

  // Steps can write in the run folder, so the name may have become a link or a pipe.
  void flush_() override {
    if (path_.empty()) return;
    const File file(
        ::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666));
    for (const std::string& line : pending_) {
      std::ignore = ::write(file.descriptor(), line.data(), line.size());
    }
    pending_.clear();
  }

  fs::path path_;
  std::deque<std::string> pending_;
};

// The sinks take no lock, so a fork cannot inherit one that is held. Only the main thread logs.
struct Logging {
  Logging() {
    logger.set_level(spdlog::level::debug);
    terminal->set_level(spdlog::level::info);
  }

  spdlog::sink_ptr terminal = std::make_shared<spdlog::sinks::stderr_sink_st>();
  std::shared_ptr<LogFileSink> file = std::make_shared<LogFileSink>();
  spdlog::logger logger{"molrun", {file, terminal}};
};

Logging& logging() {
  static Logging instance;
  return instance;
}

void log(spdlog::level::level_enum level, const std::string& message) {
  if (const spdlog::sink_ptr& terminal = logging().terminal; terminal->should_log(level)) {
    const std::string wipe = can_redraw() ? clear_line : "";
    terminal->set_pattern(wipe + (level == spdlog::level::info ? "%v" : "%l: %v"));
  }
  logging().logger.log(level, spdlog::string_view_t(printable(message_prefix + message)));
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

void log_detail(const std::string& message) { log(spdlog::level::debug, message); }

void show_details() { logging().terminal->set_level(spdlog::level::debug); }

void log_to_file(const fs::path& file) {
  std::error_code ignored;
  fs::create_directory(file.parent_path(), ignored);  // one level only: a deleted run must stay deleted
  logging().file->write_to(file);
}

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

}  // namespace support
}  // namespace molrun
