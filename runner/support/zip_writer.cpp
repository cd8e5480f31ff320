#include "support/zip_writer.hpp"

#include <sys/stat.h>

#include <ctime>

#include "support/libarchive.hpp"

namespace molrun {
inline namespace support {

ZipWriter::ZipWriter(const fs::path& file)
    : file_(file), archive_(LIBARCHIVE(write_new)(), LIBARCHIVE(write_free)) {
  check(LIBARCHIVE(write_set_format_zip)(archive_.get()));
  check(LIBARCHIVE(write_open_filename)(archive_.get(), file.c_str()));
}

void ZipWriter::add_text(const std::string& name, std::string_view text) {
  start_entry(name, std::ssize(text), 0644, std::time(nullptr));
  check(LIBARCHIVE(write_data)(archive_.get(), text.data(), text.size()));
}

void ZipWriter::add_file(const std::string& name, const fs::path& file) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0) fail_on_file("read", file, errno);
  start_entry(name, status.st_size, status.st_mode & 0777U, status.st_mtime);
  for_each_block(file, [&](std::string_view block) {
    check(LIBARCHIVE(write_data)(archive_.get(), block.data(), block.size()));
  });
}

void ZipWriter::close() { check(LIBARCHIVE(write_close)(archive_.get())); }

void ZipWriter::start_entry(const std::string& name, std::int64_t bytes, unsigned mode, std::int64_t time) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(LIBARCHIVE(entry_new)(),
                                                                       LIBARCHIVE(entry_free));
  LIBARCHIVE(entry_set_pathname)(entry.get(), name.c_str());
  LIBARCHIVE(entry_set_size)(entry.get(), bytes);
  LIBARCHIVE(entry_set_mode)(entry.get(), AE_IFREG | mode);
  LIBARCHIVE(entry_set_mtime)(entry.get(), time, 0);
  check(LIBARCHIVE(write_header)(archive_.get(), entry.get()));
}

void ZipWriter::check(std::int64_t result) const {
  if (result >= ARCHIVE_WARN) return;
  const char* cause = LIBARCHIVE(error_string)(archive_.get());
  fail(Fault::machine,
       "cannot write " + file_.filename().string() + ": " + (cause != nullptr ? cause : "no reason is given"),
       "check that the disk has room, or name another place with --out");
}

}  // namespace support
}  // namespace molrun
