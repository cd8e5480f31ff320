// Reading zip and tar files, entry by entry, with libarchive.
#pragma once

#include <memory>

#include "support/error.hpp"
#include "support/files.hpp"

struct archive;  // libarchive's reader

namespace molrun {
inline namespace support {

// One member of an archive. Its name is as stored, and may lead anywhere.
struct ArchiveEntry {
  std::string name;
  std::int64_t stated_bytes = 0;  // zero if the archive does not say; it may also be untrue
  bool is_file = false;
  bool is_folder = false;  // a link or a device is neither
};

// One pass over an archive. It has no limits of its own.
class ArchiveReader {
 public:
  // `one_stream` is a compressed file that has no entries of its own, and is read as a single entry.
  enum class Format { any, zip, one_stream };

  // A damaged file is reported with this fault and this hint.
  ArchiveReader(const fs::path& file, Format format, Fault fault, std::string hint);

  std::optional<ArchiveEntry> next_entry();

  // The next part of the entry's content, which is valid until the next call. Empty at its end.
  std::string_view next_block();

 private:
  [[noreturn]] void reject(const char* cause) const;

  Fault fault_;
  std::string hint_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::string block_ = std::string(std::size_t{1} << 18U, '\0');
};

}  // namespace support
}  // namespace molrun
