#include "host/leases/folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <ctime>
#include <map>

#include "host/machine.hpp"
#include "host/processes.hpp"
#include "support/hash.hpp"
#include "support/json.hpp"

namespace molrun::host {

MOLRUN_JSON(Pool, kind, units, count)
MOLRUN_JSON(Claim, format, boot_id, host, run, mark, since, first_since, wants, holds)

namespace {

constexpr const char* extension = ".claim";
constexpr std::size_t name_digits = 16;
constexpr off_t largest_claim = off_t{256} * 1024;

// Docker's daemon may still start a container this long after all who asked for it were killed.
constexpr double start_seconds = 5;

// A waiter that has not touched its file for this long is passed over.
constexpr double silence_seconds = 30;

[[noreturn]] void reject_folder(const fs::path& folder, int error_number) {
  std::error_code ignored;
  const std::string why =
      fs::is_symlink(folder, ignored) ? "it is a link" : std::generic_category().message(error_number);
  fail(Fault::machine, "cannot keep leases in " + folder.string() + ": " + why,
       "molrun records there who is using which GPUs and CPUs, so it must be a folder (not a link) with the "
       "mode 1777; to use another folder, set 'leases' in the site's profile, or MOLRUN_LEASE_DIR");
}

File open_folder(const fs::path& folder) {
  File opened(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (opened.descriptor() < 0 && errno != ENOENT) reject_folder(folder, errno);
  return opened;
}

// It is made with its mode in one step, so that a user who comes at the same moment is not shut out.
File open_or_make_folder(const fs::path& folder) {
  if (File existing = open_folder(folder); existing.descriptor() >= 0) return existing;
  std::error_code ignored;
  fs::create_directories(folder.parent_path(), ignored);
  const Umask mask(0);
  if (::mkdir(folder.c_str(), 01777) == 0) {
    ::fchmod(open_folder(folder).descriptor(), 01777);  // a default ACL may have narrowed it
  } else if (errno != EEXIST) {
    reject_folder(folder, errno);
  }
  return open_folder(folder);
}

// A lock of this kind belongs to the open file, so children share it. Only a writer can take a write
// lock, which is the one that keeps a claim alive.
bool set_lock(int descriptor, short type, int command = F_OFD_SETLK) {
  struct flock lock {};
  lock.l_type = type;
  return ::fcntl(descriptor, command, &lock) == 0;
}

bool is_locked(const File& file) {
  struct flock lock {};
  lock.l_type = F_RDLCK;
  return ::fcntl(file.descriptor(), F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}

File open_claim(const File& folder, const std::string& name) {
  return File(::openat(folder.descriptor(), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
}

double seconds_since_touched(const struct stat& status) {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  return std::abs(std::difftime(now.tv_sec, status.st_mtim.tv_sec) +
                  1e-9 * static_cast<double>(now.tv_nsec - status.st_mtim.tv_nsec));
}

std::optional<Claim> parse_claim(const File& file, const struct stat& status) {
  if (!S_ISREG(status.st_mode) || status.st_size > largest_claim) return std::nullopt;
  std::string text(static_cast<std::size_t>(status.st_size), '\0');
  if (::read(file.descriptor(), text.data(), text.size()) != status.st_size) return std::nullopt;
  try {
    auto claim = Json::parse(text).get<Claim>();
    claim.uid = status.st_uid;
    return claim.boot_id.empty() || claim.mark.empty() ? std::nullopt : std::optional(claim);
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

// A container outlives the client that held the lock, but its mark stays in sight.
bool is_alive(const Claim& claim, const File& file, double age) {
  return is_locked(file) ||
         (!claim.holds.empty() && (age < start_seconds || is_on_a_command_line(claim.mark)));
}

// A molrun that is killed between creating its claim and writing it leaves a file that says nothing. The lock
// taken here lasts until `file` is closed, so a writer that was only slow cannot publish while it is removed.
bool is_abandoned(const std::string& name, const File& file, const struct stat& status, double age) {
  const bool is_named_by_molrun = name.find_first_not_of("0123456789abcdef") == name_digits;
  return is_named_by_molrun && S_ISREG(status.st_mode) && age >= start_seconds &&
         set_lock(file.descriptor(), F_RDLCK);
}

std::map<std::string, Claim> by_file(std::vector<Claim> claims) {
  std::map<std::string, Claim> found;
  for (Claim& claim : claims) std::swap(found[claim.file], claim);
  return found;
}

}  // namespace

fs::path lease_folder(const Environment& environment, const fs::path& of_site) {
  const fs::path chosen = variable(environment, "MOLRUN_LEASE_DIR");
  return absolute_path(!chosen.empty() ? chosen : !of_site.empty() ? of_site : "/var/tmp/molrun-leases");
}

ClaimFile::ClaimFile(const fs::path& folder, const Claim& claim)
    : folder_(open_or_make_folder(folder)),
      name_(random_hex(name_digits) + extension),
      file_(::openat(folder_.descriptor(), name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) {
  if (descriptor() < 0) reject_folder(folder, errno);
  // Others can open it only once it is locked and whole.
  const std::string text = dump(claim);
  if (set_lock(descriptor(), F_WRLCK, F_OFD_SETLKW) &&
      ::write(descriptor(), text.data(), text.size()) == std::ssize(text) &&
      ::fchmod(descriptor(), 0644) == 0) {
    return;
  }
  const int error_number = errno;
  ::unlinkat(folder_.descriptor(), name_.c_str(), 0);
  reject_folder(folder, error_number);
}

ClaimFile::~ClaimFile() { ::unlinkat(folder_.descriptor(), name_.c_str(), 0); }

void ClaimFile::keep_fresh() const { ::futimens(descriptor(), nullptr); }

bool ClaimFile::is_removed() const {
  return ::faccessat(folder_.descriptor(), name_.c_str(), F_OK, AT_SYMLINK_NOFOLLOW) != 0 && errno == ENOENT;
}

void end_claim(int descriptor) { set_lock(descriptor, F_UNLCK); }

const std::vector<Claim>& ClaimReader::read() {
  const File folder = open_folder(path_);
  const std::string this_boot = boot_id();
  std::map<std::string, Claim> known = by_file(std::exchange(claims_, {}));
  std::error_code absent;
  for (const fs::path& entry : fs::directory_iterator(path_, absent)) {
    const std::string name = entry.filename();
    if (!name.ends_with(extension) || dead_.contains(name)) continue;
    const File file = open_claim(folder, name);
    struct stat status {};
    if (::fstat(file.descriptor(), &status) != 0) continue;
    const double age = seconds_since_touched(status);
    const bool may_remove = tidying_ == Tidying::own_dead_claims && status.st_uid == ::geteuid();
    const auto earlier = known.find(name);
    const bool is_known = earlier != known.end() && earlier->second.uid == status.st_uid;
    auto claim = is_known ? std::optional(std::move(earlier->second)) : parse_claim(file, status);
    if (!claim && may_remove && is_abandoned(name, file, status, age)) {
      ::unlinkat(folder.descriptor(), name.c_str(), 0);
    }
    if (!claim || (claim->boot_id != this_boot && claim->host != host_name())) continue;

    if (claim->boot_id != this_boot || !is_alive(*claim, file, age)) {
      dead_.insert(name);
      if (may_remove) ::unlinkat(folder.descriptor(), name.c_str(), 0);
    } else if (!claim->holds.empty() || age < silence_seconds) {
      claim->file = name;
      claims_.push_back(std::move(*claim));
    }
  }
  return claims_;
}

bool ClaimReader::is_still_waiting(const std::string& name) const {
  const File file = open_claim(open_folder(path_), name);
  struct stat status {};
  return ::fstat(file.descriptor(), &status) == 0 && is_locked(file) &&
         seconds_since_touched(status) < silence_seconds;
}

}  // namespace molrun::host
