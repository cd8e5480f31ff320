#include "execution/run_folder.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "execution/reproduction.hpp"
#include "execution/step_progress.hpp"
#include "execution/step_records.hpp"
#include "host/file_systems.hpp"
#include "plan/facts.hpp"
#include "support/console.hpp"
#include "support/time.hpp"

namespace molrun::execution {
namespace {

constexpr const char* record_file = "run.json";
constexpr const char* session_file = "session.json";
constexpr const char* sessions_folder = "state/sessions";
constexpr const char* steps_folder = "state/steps";

int highest_number(const fs::path& folder) {
  std::int64_t highest = 0;
  std::error_code absent;
  for (const fs::path& entry : fs::directory_iterator(folder, absent)) {
    highest = std::max(highest, parse_integer(entry.filename().string()).value_or(0));
  }
  return static_cast<int>(highest);
}

}  // namespace

bool RunFolder::holds_run() const { return is_present(path_ / record_file) || last_session() > 0; }

bool RunFolder::is_copy_of(const fs::path& origin) const {
  std::error_code absent;
  return is_present(origin) && !fs::equivalent(origin, path_, absent);
}

void RunFolder::require_in_place() const {
  if (last_session() > 0) return;
  fail(Fault::work, path_.string() + " was moved or deleted during the run",
       "if it was moved, resume it where it is now");
}

void RunFolder::require_unused() const {
  const std::string name = path_.string();
  if (holds_run()) {
    fail(Fault::usage, name + ": already holds a run",
         "choose a new folder with --out, or continue that run with: molrun resume " + shell_quote(name));
  }
  if (const fs::path nearest = host::nearest_present(path_); !fs::is_directory(nearest)) {
    fail(Fault::usage, nearest.string() + ": is not a folder", "choose another --out");
  }
  std::error_code absent;
  for (const fs::path& entry : fs::recursive_directory_iterator(path_, absent)) {
    // A molrun that was killed in its first moments has left no more than this.
    if (is_within(path_ / sessions_folder, entry) || is_draft(entry)) continue;
    fail(Fault::usage, name + ": holds other files", "give --out a new or empty folder");
  }
}

fs::path RunFolder::session_folder(int number) const {
  return path_ / sessions_folder / std::to_string(number);
}

int RunFolder::last_session() const { return highest_number(path_ / sessions_folder); }

std::string RunFolder::session_start() const {
  return last_change(session_folder(last_session()) / session_file);
}

bool RunFolder::claim_session(int number, const Record& record) const {
  return claim_folder(session_folder(number), session_file, encode(record));
}

void RunFolder::save_session(int number, const Record& record) const {
  require_in_place();
  write_file(session_folder(number) / session_file, encode(record));
}

Attempt RunFolder::attempt(const std::string& step, int number) const {
  return Attempt(path_ / steps_folder / step / std::to_string(number));
}

std::optional<Attempt> RunFolder::last_attempt(const std::string& step) const {
  const int number = highest_number(path_ / steps_folder / step);
  return number > 0 ? std::optional(attempt(step, number)) : std::nullopt;
}

std::vector<Attempt> RunFolder::last_attempts() const {
  std::vector<Attempt> attempts;
  std::error_code absent;
  for (const fs::path& step : fs::directory_iterator(path_ / steps_folder, absent)) {
    if (const auto last = last_attempt(step.filename())) attempts.push_back(*last);
  }
  return attempts;
}

RunFolder RunFolder::of(const Attempt& attempt) {
  return RunFolder(attempt.folder().parent_path().parent_path().parent_path().parent_path());
}

// Without state/, someone has passed on the summary alone. That also stands in for a session that is damaged.
std::optional<Record> RunFolder::read_session(int number) const {
  if (auto stored = decode_state_file<Record>(session_folder(number) / session_file)) return stored;
  try {
    return decode_file<Record>(path_ / record_file);
  } catch (const Error&) {
    if (number <= 1) throw;
    return read_session(number - 1);
  }
}

Record RunFolder::read() const {
  const int session = last_session();
  std::optional<Record> stored = read_session(session);
  const bool orphaned = stored && is_live(stored->status) &&
                        ((!stored->submitted && host::liveness(stored->process) == host::Liveness::gone) ||
                         is_copy_of(stored->folder));
  if (orphaned) stored = read_session(session);  // it may have ended in good order since it was read
  if (!stored || stored->id.empty()) {
    fail(Fault::usage, path_.string() + ": holds no run", "see the runs there are with: molrun list runs");
  }

  Record record = std::move(*stored);
  if (is_copy_of(record.folder) && is_live(record.status)) {
    record.jobs.clear();  // they are the original's
    record.image_jobs.clear();
    record.submitted = record.is_fed = false;
  }
  record.folder = path_;
  const bool may_lag = is_live(record.status);
  if (orphaned && is_live(record.status)) {
    record.status = Status::interrupted;
    record.reason = "molrun_died";
  }
  const bool live = is_live(record.status);
  if (!live) record.waiting.reset();
  record.seconds = duration_between(record.started, live ? timestamp() : record.ended);
  read_steps(*this, session, may_lag, record);
  record.progress = progress_of(record);
  const auto& original = record.request.original;
  record.agrees = original && record.status == Status::succeeded
                      ? compare(*original, original_of(record)).agrees
                      : std::nullopt;
  return record;
}

void RunFolder::write_record(const Record& record) const {
  write_summary(record_file, encode(record), "\"format\": ");
}

void RunFolder::write_report(const std::string& html) const {
  write_summary(report_file().filename(), html, "molrun</title>");
}

// A step may have written a file of the same name. What tells molrun's own is the signature near its start.
void RunFolder::write_summary(const fs::path& name, const std::string& content,
                              std::string_view signature) const {
  const fs::path file = path_ / name;
  if (is_present(file) && !(fs::is_regular_file(file) && contains(read_head(file, 512), signature))) {
    warn(name.string() + " is a name that molrun uses; the step's file of that name is now in previous/");
    set_aside(name);
  }
  write_file(file, content);
}

void RunFolder::set_aside(const fs::path& relative) const {
  if (!fs::exists(fs::symlink_status(path_ / relative))) return;
  make_folders(path_ / "previous");
  fs::path target;
  int obstacle = EEXIST;  // or ENOTDIR, where a file has the name of a folder above the target
  for (int generation = 1; obstacle == EEXIST || obstacle == ENOTDIR; ++generation) {
    target = path_ / "previous" / std::to_string(generation) / relative;
    struct stat status {};
    obstacle = ::lstat(target.c_str(), &status) == 0 ? EEXIST : errno;
  }
  make_folders(target.parent_path());
  fs::rename(path_ / relative, target);
}

void RunFolder::remove_drafts() const {
  std::error_code absent;
  std::vector<fs::path> files(fs::directory_iterator(path_), {});
  files.insert(files.end(), fs::recursive_directory_iterator(plan::inputs_folder(path_), absent), {});
  for (const fs::path& file : files) {
    if (is_draft(file)) fs::remove(file, absent);
  }
}

}  // namespace molrun::execution
