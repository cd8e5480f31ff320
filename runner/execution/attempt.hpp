// One attempt at a step: a folder in state/ with three files that are each written once, and its progress.
#pragma once

#include <cmath>
#include <optional>

#include "execution/record.hpp"
#include "support/time.hpp"

namespace molrun::execution {

// One execution of a step, as stored on disk. It reads and writes the attempt's start.json, exit.json and
// result.json. A damaged file counts as absent.
class Attempt {
 public:
  explicit Attempt(fs::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] const fs::path& folder() const { return folder_; }
  [[nodiscard]] std::string step() const { return folder_.parent_path().filename(); }
  [[nodiscard]] int number() const { return std::stoi(folder_.filename()); }

  [[nodiscard]] AttemptStart start() const {
    if (auto start = decode_state_file<AttemptStart>(folder_ / start_file)) return std::move(*start);
    return {.dependencies = exit().value_or(AttemptExit{}).dependencies};
  }
  [[nodiscard]] std::optional<AttemptExit> exit() const {
    return decode_state_file<AttemptExit>(folder_ / exit_file);
  }
  [[nodiscard]] std::optional<AttemptResult> result() const {
    return decode_state_file<AttemptResult>(folder_ / result_file);
  }

  // The time left is counted down from when that was written.
  [[nodiscard]] std::optional<Progress> progress() const {
    auto progress = decode_state_file<Progress>(folder_ / progress_file);
    if (progress && progress->seconds_left) {
      const double age = duration_between(last_change(folder_ / progress_file), timestamp());
      progress->seconds_left = std::max(0.0, std::round(*progress->seconds_left - age));
    }
    return progress;
  }

  // By the file system's clock, which also dates what the step writes.
  [[nodiscard]] std::string start_time() const { return last_change(folder_ / start_file); }

  [[nodiscard]] bool claim(const AttemptStart& start) const {
    return claim_folder(folder_, start_file, encode(start));
  }
  void write(const AttemptExit& exit) const { write_file(folder_ / exit_file, encode(exit)); }
  void write(const AttemptResult& result) const { write_file(folder_ / result_file, encode(result)); }
  void write(const Progress& progress) const { write_file(folder_ / progress_file, encode(progress)); }

 private:
  static constexpr const char* start_file = "start.json";
  static constexpr const char* exit_file = "exit.json";
  static constexpr const char* result_file = "result.json";
  static constexpr const char* progress_file = "progress.json";

  fs::path folder_;
};

}  // namespace molrun::execution
