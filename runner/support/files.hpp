// Reading files in bounded memory, and writing them so that they appear whole or not at all.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace molrun {
inline namespace support {

namespace fs = std::filesystem;

// An owned file descriptor, which is closed on destruction. Child processes do not inherit it.
class File {
 public:
  File(const fs::path& path, int flags);
  explicit File(int descriptor) : descriptor_(descriptor) {}  // takes it over; -1 is no file
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~File();

  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

// Sets the process's umask, and restores the previous one when it is destroyed.
class Umask {
 public:
  explicit Umask(unsigned mask);
  Umask(const Umask&) = delete;
  Umask& operator=(const Umask&) = delete;
  ~Umask();

 private:
  unsigned before_;
};

// Reports a failed system call on `path`, with the fix for errno's usual causes.
[[noreturn]] void fail_on_file(std::string_view action, const fs::path& path, int error_number);

// A hint for a missing file: suggests a similar name from the same folder, or else returns `otherwise`.
std::string hint_for_absent(const fs::path& path, const std::string& otherwise);

// Refuses, as bad input, anything but a readable file or folder.
void require_file(const fs::path& path);
void require_folder(const fs::path& path);

// Whether the path exists. Unlike fs::exists, it returns false instead of throwing if permission is denied.
bool is_present(const fs::path& path);

// Absolute, without "." and ".." or a closing slash. Links among the folders above it are resolved,
// since ".." means something else after one; the last name stays as typed.
fs::path absolute_path(const fs::path& path);
bool is_within(const fs::path& path, const fs::path& folder);

// When the file, or anything in the folder, was last written or moved; empty if there is none.
std::string last_change(const fs::path& path);

std::string read_file(const fs::path& path);
std::optional<std::string> read_if_readable(const fs::path& path);
std::string read_head(const fs::path& path, std::size_t bytes);
std::string read_tail(const fs::path& path, std::size_t bytes);  // empty if there is no such file

// A callback that receives a long text piece by piece.
using TextVisitor = std::function<void(std::string_view)>;
// A long text as a function that passes each piece to a visitor, so that not all of it need be in memory.
using TextSource = std::function<void(const TextVisitor&)>;

// Visits the file from `offset` to its present end, and returns that end.
std::uint64_t for_each_block(const fs::path& path, const TextVisitor& visit, std::uint64_t offset = 0);

// A carriage return ends a line too, as progress meters use it. Empty lines are left out, and a line
// is cut at 64 KiB.
void for_each_line(const fs::path& path, const TextVisitor& visit);

// These create missing parent folders. Files are written under a temporary name and then renamed.
void make_folders(const fs::path& folder);
void write_file(const fs::path& path, std::string_view content);
void write_file(const fs::path& path, const TextSource& content);
void copy_read_only(const fs::path& from, const fs::path& to);
void write_link(const fs::path& link, const fs::path& target);

// Waits until the file, or the folder and all in it, is on the disk. What cannot be opened is passed over.
void flush_to_disk(const fs::path& path);

// Removes as much as it can, read-only folders included. It follows no link.
void remove_tree(const fs::path& path);

// The size of the file, or of all files below the folder.
std::int64_t bytes_in(const fs::path& path);

// Whether the path is, or is inside, a temporary file or folder that a killed molrun may have left behind.
bool is_draft(const fs::path& path);

// Creates `folder` with one file in it. Of several processes that try, exactly one succeeds, and no
// reader ever sees the folder empty.
bool claim_folder(const fs::path& folder, const std::string& file, std::string_view content);

// The paths that a shell pattern matches, sorted.
std::vector<fs::path> matching_paths(const std::string& pattern);

// A temporary folder that is removed when the object is destroyed. If molrun is killed, it is removed when
// the same user next creates one in the same parent folder on the same machine.
class WorkFolder {
 public:
  explicit WorkFolder(const fs::path& parent);
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder() { remove_tree(path_); }

  [[nodiscard]] const fs::path& path() const { return path_; }

  // A child that inherits this descriptor keeps the folder from being cleared away. It may be -1.
  [[nodiscard]] int lock() const { return lock_ ? lock_->descriptor() : -1; }

 private:
  fs::path path_;
  std::optional<File> lock_;
};

// The program that `name` means on this search path.
std::optional<fs::path> find_program(const std::string& name, const std::string& search_path);

}  // namespace support
}  // namespace molrun
