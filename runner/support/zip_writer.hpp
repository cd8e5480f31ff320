// Writing a zip file, entry by entry, with libarchive.
#pragma once

#include <memory>

#include "support/files.hpp"

struct archive;  // libarchive's writer

namespace molrun {
inline namespace support {

// A zip file that is being written. It is whole only after close().
class ZipWriter {
 public:
  explicit ZipWriter(const fs::path& file);

  void add_text(const std::string& name, std::string_view text);

  // It keeps the file's permissions and its time.
  void add_file(const std::string& name, const fs::path& file);

  void close();

 private:
  void start_entry(const std::string& name, std::int64_t bytes, unsigned mode, std::int64_t time);
  void check(std::int64_t result) const;

  fs::path file_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace support
}  // namespace molrun
