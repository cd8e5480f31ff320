#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <glob.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <span>
#include <system_error>

#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "support/time.hpp"

namespace molrun {
inline namespace support {
namespace {

constexpr std::size_t block_size = std::size_t{64} * 1024;
constexpr const char* draft_prefix = ".molrun-draft-";

std::size_t read_into(std::span<char> buffer, const File& file, const fs::path& path, std::uint64_t offset) {
  const ssize_t count = ::pread(file.descriptor(), buffer.data(), buffer.size(), static_cast<off_t>(offset));
  if (count < 0) fail_on_file("read", path, errno);
  return static_cast<std::size_t>(count);
}

std::string read_at(const fs::path& path, std::uint64_t offset, std::size_t bytes) {
  std::string text(bytes, '\0');
  text.resize(read_into(text, File(path, O_RDONLY), path, offset));
  return text;
}

void write_new(const fs::path& path, const TextSource& content) {
  const File file(path, O_WRONLY | O_CREAT | O_EXCL);
  content([&](std::string_view piece) {
    while (!piece.empty()) {
      const ssize_t count = ::write(file.descriptor(), piece.data(), piece.size());
      if (count < 0) fail_on_file("write", path, errno);
      piece.remove_prefix(static_cast<std::size_t>(count));
    }
  });
  // NFS reports a full quota only now, and a crash must not leave the name without the content.
  if (::fdatasync(file.descriptor()) != 0 && errno != EINVAL) fail_on_file("write", path, errno);
}

// A hidden name beside the target. What is made under it is either published by a rename or removed.
class Draft {
 public:
  explicit Draft(const fs::path& target)
      : target_(target), path_(target.parent_path() / (draft_prefix + random_hex(12))) {
    make_folders(target.parent_path());
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

  // False if the target is a folder that already has content.
  [[nodiscard]] bool try_publish() const {
    if (::rename(path_.c_str(), target_.c_str()) == 0) return true;
    if (errno != ENOTEMPTY && errno != EEXIST) fail_on_file("write", target_, errno);
    return false;
  }

  void publish() const {
    if (!try_publish()) fail_on_file("write", target_, EEXIST);
  }

 private:
  fs::path target_;
  fs::path path_;
};

// Fails if another holds it, or the file system has no locks. Such a lock counts on this machine only.
std::optional<File> lock_own_folder(const fs::path& path) {
  File folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status {};
  if (::fstat(folder.descriptor(), &status) != 0 || status.st_uid != ::geteuid() ||
      ::flock(folder.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    return std::nullopt;
  }
  return folder;
}

void require_readable(const fs::path& path, int mode) {
  if (::access(path.c_str(), mode) == 0) return;
  if (errno == EACCES) {
    fail(Fault::usage, path.string() + ": permission denied", "ask its owner for the right to read it");
  }
  fail(Fault::usage, path.string() + ": no such file or folder",
       hint_for_absent(path, "check the spelling; a relative path starts at the current folder"));
}

}  // namespace

File::File(const fs::path& path, int flags) : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail_on_file((flags & O_CREAT) != 0 ? "write" : "read", path, errno);
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

Umask::Umask(unsigned mask) : before_(::umask(mask)) {}

Umask::~Umask() { ::umask(before_); }

void fail_on_file(std::string_view action, const fs::path& path, int error_number) {
  // A draft's name would mean nothing to the user.
  const std::string place = path.string().substr(0, path.string().find(draft_prefix));
  const bool full = error_number == ENOSPC || error_number == EDQUOT;
  fail(Fault::machine,
       fmt::format("cannot {} {}: {}", action, place, std::generic_category().message(error_number)),
       full ? "free some space, or use another disk" : "check the path, and who owns it");
}

std::string hint_for_absent(const fs::path& path, const std::string& otherwise) {
  Strings names;
  std::error_code absent;
  for (const fs::path& other : fs::directory_iterator(fs::absolute(path, absent).parent_path(), absent)) {
    names.push_back(other.filename());
    if (other.stem() == path.filename()) return "did you mean '" + names.back() + "'?";
  }
  const std::string hint = suggest(path.filename().string(), names);
  return path.filename().string().size() > 4 && hint.starts_with("did you") ? hint : otherwise;
}

void require_file(const fs::path& path) {
  require_readable(path, R_OK);
  if (fs::is_directory(path)) fail(Fault::usage, path.string() + ": is a folder", "name a file");
  if (!fs::is_regular_file(path)) {
    fail(Fault::usage, path.string() + ": is a pipe or a device", "save the data as a file, and name that");
  }
}

void require_folder(const fs::path& path) {
  require_readable(path, R_OK);
  if (!fs::is_directory(path)) fail(Fault::usage, path.string() + ": is not a folder", "name a folder");
}

bool is_present(const fs::path& path) { return ::access(path.c_str(), F_OK) == 0; }

fs::path absolute_path(const fs::path& path) {
  fs::path full = fs::absolute(path);
  if (!full.has_filename()) full = full.parent_path();
  const bool named = full.has_filename() && full.filename() != "." && full.filename() != "..";
  std::error_code error;
  fs::path resolved = fs::weakly_canonical(named ? full.parent_path() : full, error);
  if (error) return full.lexically_normal();
  if (named) return resolved / full.filename();
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

std::string last_change(const fs::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return "";
  std::string newest = timestamp(status.st_ctim);
  std::error_code no_folder;
  for (const fs::path& inner : fs::directory_iterator(path, no_folder)) {
    if (!fs::is_symlink(inner)) newest = std::max(newest, last_change(inner));
  }
  return newest;
}

std::string read_file(const fs::path& path) {
  std::string content;
  for_each_block(path, [&](std::string_view block) { content += block; });
  return content;
}

// It throws nothing, since that would take longer than reading: /proc has many files that cannot be read.
std::optional<std::string> read_if_readable(const fs::path& path) {
  const File file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string content;
  std::array<char, block_size> block;
  while (file.descriptor() >= 0) {
    const ssize_t count = ::read(file.descriptor(), block.data(), block.size());
    if (count == 0) return content;
    if (count < 0) break;
    content.append(block.data(), static_cast<std::size_t>(count));
  }
  return std::nullopt;
}

std::string read_head(const fs::path& path, std::size_t bytes) { return read_at(path, 0, bytes); }

std::string read_tail(const fs::path& path, std::size_t bytes) {
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(path, missing);
  return missing ? "" : read_at(path, size > bytes ? size - bytes : 0, bytes);
}

std::uint64_t for_each_block(const fs::path& path, const TextVisitor& visit, std::uint64_t offset) {
  const File file(path, O_RDONLY);
  std::array<char, block_size> block;  // not cleared: most files are far smaller
  while (true) {
    const std::size_t count = read_into(block, file, path, offset);
    if (count == 0) return offset;
    visit({block.data(), count});
    offset += count;
  }
}

void for_each_line(const fs::path& path, const TextVisitor& visit) {
  std::string line;
  for_each_block(path, [&](std::string_view block) {
    for (const char letter : block) {
      if (letter != '\n' && letter != '\r') {
        if (line.size() < block_size) line += letter;
      } else if (!line.empty()) {
        visit(line);
        line.clear();
      }
    }
  });
  if (!line.empty()) visit(line);
}

void make_folders(const fs::path& folder) {
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) fail_on_file("create", folder, error.value());
}

void write_file(const fs::path& path, std::string_view content) {
  write_file(path, [&](const TextVisitor& write) { write(content); });
}

void write_file(const fs::path& path, const TextSource& content) {
  const Draft draft(path);
  write_new(draft.path(), content);
  draft.publish();
}

void copy_read_only(const fs::path& from, const fs::path& to) {
  const Draft draft(to);
  std::error_code error;
  fs::copy_file(from, draft.path(), error);
  if (error) fail_on_file("write", to, error.value());
  fs::permissions(draft.path(), fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write,
                  fs::perm_options::remove, error);  // some file systems have no modes
  draft.publish();
}

void write_link(const fs::path& link, const fs::path& target) {
  const Draft draft(link);
  if (::symlink(target.c_str(), draft.path().c_str()) != 0) fail_on_file("write", link, errno);
  draft.publish();
}

bool is_draft(const fs::path& path) { return contains(path.string(), std::string("/") + draft_prefix); }

bool claim_folder(const fs::path& folder, const std::string& file, std::string_view content) {
  const Draft draft(folder);
  make_folders(draft.path());
  write_new(draft.path() / file, [&](const TextVisitor& write) { write(content); });
  return draft.try_publish();
}

void remove_tree(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(fs::symlink_status(path, ignored))) {
    fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, ignored);
    for (const fs::path& inner : fs::directory_iterator(path, ignored)) remove_tree(inner);
  }
  fs::remove(path, ignored);
}

void flush_to_disk(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(path, ignored);
  if (!fs::is_regular_file(status) && !fs::is_directory(status)) return;
  for (const fs::path& inner : fs::directory_iterator(path, ignored)) flush_to_disk(inner);
  const File file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.descriptor() >= 0 && ::fsync(file.descriptor()) != 0 && errno != EINVAL) {
    fail_on_file("write", path, errno);
  }
}

std::int64_t bytes_in(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored)) return static_cast<std::int64_t>(fs::file_size(path));
  std::int64_t bytes = 0;
  for (const fs::path& inner : fs::directory_iterator(path, ignored)) {
    if (!fs::is_symlink(inner)) bytes += bytes_in(inner);
  }
  return bytes;
}

std::vector<fs::path> matching_paths(const std::string& pattern) {
  glob_t matches{};
  std::vector<fs::path> paths;
  if (::glob(pattern.c_str(), 0, nullptr, &matches) == 0) {
    paths.assign(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  }
  ::globfree(&matches);
  return paths;
}

WorkFolder::WorkFolder(const fs::path& parent) : path_(parent / (draft_prefix + random_hex(12))) {
  utsname machine{};
  ::uname(&machine);
  const std::string kin = fmt::format("{}{}-{}-", draft_prefix, machine.nodename, ::geteuid());
  std::error_code unreadable;
  for (const fs::path& other : fs::directory_iterator(parent, unreadable)) {
    if (!other.filename().string().starts_with(kin)) continue;
    if (const auto abandoned = lock_own_folder(other)) remove_tree(other);
  }
  // It gets the name by which others know it only once it is locked.
  make_folders(path_);
  if (auto lock = lock_own_folder(path_)) {
    lock_.emplace(std::move(*lock));
    const fs::path unnamed = std::exchange(path_, parent / (kin + random_hex(12)));
    fs::rename(unnamed, path_);
  }
}

std::optional<fs::path> find_program(const std::string& name, const std::string& search_path) {
  for (const std::string& folder : split(search_path, ':')) {
    const fs::path candidate = fs::path(folder) / name;
    if (::access(candidate.c_str(), X_OK) == 0 && fs::is_regular_file(candidate)) return candidate;
  }
  return std::nullopt;
}

}  // namespace support
}  // namespace molrun
