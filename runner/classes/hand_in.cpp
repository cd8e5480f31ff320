#include "classes/hand_in.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <csignal>

#include "support/console.hpp"

namespace molrun::classes {
namespace {

constexpr const char* marker = ".molrun-hand-in-1";  // with the format's version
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
  if (!has_acl && (group == ::getegid() || ::group_member(group) != 0)) {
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
}

std::map<std::string, std::vector<execution::Record>> read_hand_in(const fs::path& folder) {
  require_folder(folder);
  std::map<std::string, std::vector<execution::Record>> records;
  for (const fs::directory_entry& own : fs::directory_iterator(folder)) {
    if (own.is_symlink() || !own.is_directory()) continue;
    std::error_code closed;
    for (const fs::path& file : fs::directory_iterator(own, closed)) {
      or_warn([&] {
        const struct stat status = status_of(file);
        if (file.extension() != ".json" || !S_ISREG(status.st_mode) || status.st_size > largest_record) {
          return;
        }
        execution::Record record =
            execution::decode_file<execution::Record>(file).value_or(execution::Record{});
        record.folder = fs::path(file).replace_extension(".html");
        if (has_died(record)) record.status = execution::Status::interrupted;
        if (!record.id.empty()) records[host::user_name(status.st_uid)].push_back(record);
      });
    }
    if (closed) warn(own.path().string() + " cannot be read: " + closed.message());
  }
  return records;
}

}  // namespace molrun::classes
