#include "classes/hand_in.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <csignal>

#include "execution/step_records.hpp"
#include "support/console.hpp"
#include "support/json.hpp"

namespace molrun::classes {
namespace {

constexpr const char* marker = ".molrun-hand-in-1";  // with the format's version
constexpr const char* refusal_file = "last-refusal.json";
constexpr const char* success_mark = ".succeeded-";
constexpr int refusal_format = 1;
constexpr std::int64_t largest_record = 64'000'000;

struct stat status_of(const fs::path& path) {
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0) fail_on_file("read", path, errno);
  return status;
}

// Where /proc hides other users' processes, only the signal tells that one is there.
bool has_died(const execution::Record& record) {
  const host::ProcessId& process = record.process;
  return execution::is_live(record.status) && !record.submitted &&
         host::liveness(process) == host::Liveness::gone &&
         (process.boot_id != host::boot_id() || (::kill(process.pid, 0) != 0 && errno == ESRCH));
}

// By mkdir alone: chmod would take the inherited group away from someone who is not in it.
fs::path own_folder_in(const fs::path& hand_in) {
  fs::path folder = hand_in / host::user_name(::geteuid());
  const Umask mask(027);
  make_folders(folder);
  if (status_of(folder).st_uid != ::geteuid()) {
    fail(Fault::machine, folder.string() + " belongs to someone else", "ask your instructor to remove it");
  }
  return folder;
}

Refusal read_refusal(const fs::path& file) {
  try {
    const Json json = Json::parse(read_file(file));
    return {json.at("time"), json.at("problem")};
  } catch (const Json::exception&) {
    fail(Fault::usage, file.string() + " is damaged");
  }
}

// A copy of a run's record under another name is still the same run.
void read_student_file(const fs::path& file, std::map<std::string, StudentFiles>& students) {
  if (file.extension() != ".json" || is_draft(file)) return;
  const struct stat status = status_of(file);
  if (!S_ISREG(status.st_mode) || status.st_size > largest_record) return;
  StudentFiles& own = students[host::user_name(status.st_uid)];
  if (file.filename() == refusal_file) {
    own.refusal = read_refusal(file);
    return;
  }
  execution::Record record = execution::decode_file<execution::Record>(file).value_or(execution::Record{});
  const std::string id = fs::path(record.id).filename();
  const bool is_kept_success = file.stem().string().starts_with(id + success_mark);
  if (id.empty() || (file.stem() != id && !is_kept_success)) return;
  record.folder = fs::path(file).replace_extension(".html");
  if (has_died(record)) record.status = execution::Status::interrupted;
  (is_kept_success ? own.successes : own.runs).push_back(std::move(record));
}

}  // namespace

void make_hand_in(const fs::path& folder) {
  if (is_hand_in(folder)) return;
  make_folders(folder);
  if (!fs::is_empty(folder)) {
    fail(Fault::usage, folder.string() + " holds other files", "give hand_in a new or empty folder");
  }
  if (::chmod(folder.c_str(), 03733) != 0) fail_on_file("open up", folder, errno);
  write_file(folder / marker, "");
}

bool is_hand_in(const fs::path& folder) { return !folder.empty() && is_present(folder / marker); }

void require_hand_in(const fs::path& folder) {
  if (!is_hand_in(folder)) {
    fail(Fault::machine, "the hand-in folder " + folder.string() + " is not ready, or not on this machine",
         "ask your instructor to run molrun prepare");
  }
  const gid_t group = status_of(own_folder_in(folder)).st_gid;
  const bool has_acl = ::getxattr(folder.c_str(), "system.posix_acl_default", nullptr, 0) > 0;
  const bool is_own = status_of(folder / "").st_uid == ::geteuid();  // as in a rehearsal
  if (!is_own && !has_acl && (group == ::getegid() || ::group_member(group) != 0)) {
    warn(
        "others in your group can read what you hand in; your instructor can mend that, as the manual's page "
        "on teaching says");
  }
}

fs::path hand_in_folder_of(const execution::Record& record) {
  const fs::path& folder = record.request.enrolment.hand_in;
  return is_hand_in(folder) ? folder : fs::path();
}

void hand_in(const execution::Record& record, const std::string& report) {
  const fs::path folder = hand_in_folder_of(record);
  if (folder.empty()) return;
  const std::string stem = own_folder_in(folder) / fs::path(record.id).filename();
  const Umask mask(027);
  write_file(stem + ".json", execution::encode(record));
  if (!report.empty()) write_file(stem + ".html", report);
  if (record.status != execution::Status::succeeded) return;
  // A resume that redoes nothing has the same revision, and so leaves the time of the success as it is.
  const std::string kept = stem + success_mark + execution::revision_of(record).substr(0, 8);
  if (is_present(kept + ".json")) return;
  write_file(kept + ".html", report);
  write_file(kept + ".json", execution::encode(record));
}

void note_refusal(const fs::path& folder, const Problem& problem) {
  if (!is_hand_in(folder)) return;
  const fs::path file = own_folder_in(folder) / refusal_file;
  const Umask mask(027);
  write_file(file, dump({{"format", refusal_format}, {"time", timestamp()}, {"problem", problem}}));
}

std::map<std::string, StudentFiles> read_hand_in(const fs::path& folder) {
  require_folder(folder);
  std::map<std::string, StudentFiles> students;
  for (const fs::directory_entry& own : fs::directory_iterator(folder)) {
    if (own.is_symlink() || !own.is_directory()) continue;
    if (own.path().filename() == host::user_name(status_of(own).st_uid)) {
      students.try_emplace(own.path().filename());
    }
    std::error_code closed;
    for (const fs::path& file : fs::directory_iterator(own, closed)) {
      or_warn([&] { read_student_file(file, students); });
    }
    if (closed) warn(own.path().string() + " cannot be read: " + closed.message());
  }
  return students;
}

}  // namespace molrun::classes
