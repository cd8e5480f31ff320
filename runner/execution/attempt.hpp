// One attempt at a step: a folder in state/ with up to three files, each written once.
#pragma once

#include <optional>

#include "execution/record.hpp"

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

  // By the file system's clock, which also dates what the step writes.
  [[nodiscard]] std::string start_time() const { return last_change(folder_ / start_file); }

  [[nodiscard]] bool claim(const AttemptStart& start) const {
    return claim_folder(folder_, start_file, encode(start));
  }
  void write(const AttemptExit& exit) const { write_file(folder_ / exit_file, encode(exit)); }
  void write(const AttemptResult& result) const { write_file(folder_ / result_file, encode(result)); }

 private:
  static constexpr const char* start_file = "start.json";
  static constexpr const char* exit_file = "exit.json";
  static constexpr const char* result_file = "result.json";

  fs::path folder_;
};

}  // namespace molrun::execution
