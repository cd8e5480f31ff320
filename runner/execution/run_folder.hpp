// The run folder, which is the only state of a run.
//
// A session is one molrun at work on the run: `run`, or a later `resume`. It alone writes its file in
// state/sessions/. run.json and report.html are summaries that anyone may rebuild from state/.
#pragma once

#include <optional>
#include <vector>

#include "execution/attempt.hpp"
#include "execution/record.hpp"

namespace molrun::execution {

// Reads and writes the files that molrun keeps in the folder of one run.
class RunFolder {
 public:
  explicit RunFolder(fs::path path) : path_(std::move(path)) {}

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] fs::path report_file() const { return path_ / "report.html"; }
  [[nodiscard]] fs::path image_log() const { return path_ / "logs/_image.log"; }
  [[nodiscard]] fs::path detached_log() const { return path_ / "logs/_molrun.log"; }

  [[nodiscard]] fs::path details_log() const { return path_ / "logs/_molrun-details.log"; }

  [[nodiscard]] bool holds_run() const;

  // Whether `origin` still exists, and is another folder than this.
  [[nodiscard]] bool is_copy_of(const fs::path& origin) const;

  // Fails if it has been moved or deleted, where writing would bring it back half empty.
  void require_in_place() const;

  // Fails unless a new run can go here without touching anything.
  void require_unused() const;

  [[nodiscard]] int last_session() const;           // 0 before the first
  [[nodiscard]] std::string session_start() const;  // of the last one, by the file system's clock
  [[nodiscard]] bool claim_session(int number, const Record& record) const;
  void save_session(int number, const Record& record) const;

  [[nodiscard]] Attempt attempt(const std::string& step, int number) const;
  [[nodiscard]] std::optional<Attempt> last_attempt(const std::string& step) const;
  [[nodiscard]] std::vector<Attempt> last_attempts() const;
  static RunFolder of(const Attempt& attempt);

  // The run as it stands now, which for a dead session is not what it last wrote.
  [[nodiscard]] Record read() const;

  void write_record(const Record& record) const;  // run.json
  void write_report(const std::string& html) const;

  // Moves a file of the run out of the way, to previous/, so that nothing is ever overwritten.
  void set_aside(const fs::path& relative) const;

  // Removes the half-written copies and summaries that a killed molrun has left.
  void remove_drafts() const;

 private:
  [[nodiscard]] std::optional<Record> read_session(int number) const;
  [[nodiscard]] fs::path session_folder(int number) const;
  void write_summary(const fs::path& name, const std::string& content, std::string_view signature) const;

  fs::path path_;
};

}  // namespace molrun::execution
