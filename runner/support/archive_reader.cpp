#include "support/archive_reader.hpp"

#include "support/libarchive.hpp"

namespace molrun {
inline namespace support {

ArchiveReader::ArchiveReader(const fs::path& file, Format format, Fault fault, std::string hint)
    : fault_(fault), hint_(std::move(hint)), archive_(LIBARCHIVE(read_new)(), LIBARCHIVE(read_free)) {
  archive* const reader = archive_.get();
  if (format == Format::zip) {
    // This goes by the directory at the file's end, so it notices a file that is cut between two entries.
    LIBARCHIVE(read_support_format_zip_seekable)(reader);
  } else {
    LIBARCHIVE(read_support_filter_all)(reader);
    (format == Format::any ? LIBARCHIVE(read_support_format_all)
                           : LIBARCHIVE(read_support_format_raw))(reader);
  }
  if (LIBARCHIVE(read_open_filename)(reader, file.c_str(), block_.size()) < ARCHIVE_WARN) {
    reject(format == Format::zip ? "it is cut short, or not a zip file" : LIBARCHIVE(error_string)(reader));
  }
  if (format == Format::one_stream && LIBARCHIVE(filter_count)(reader) < 2) reject("it is not compressed");
}

std::optional<ArchiveEntry> ArchiveReader::next_entry() {
  archive_entry* entry = nullptr;
  const int result = LIBARCHIVE(read_next_header)(archive_.get(), &entry);
  if (result < ARCHIVE_WARN) reject(LIBARCHIVE(error_string)(archive_.get()));
  if (result == ARCHIVE_EOF) return std::nullopt;
  const char* name = LIBARCHIVE(entry_pathname)(entry);
  const auto type = LIBARCHIVE(entry_hardlink)(entry) == nullptr ? LIBARCHIVE(entry_filetype)(entry) : 0;
  return ArchiveEntry{.name = name != nullptr ? name : "",
                      .stated_bytes = LIBARCHIVE(entry_size)(entry),
                      .is_file = type == AE_IFREG,
                      .is_folder = type == AE_IFDIR};
}

std::string_view ArchiveReader::next_block() {
  const la_ssize_t size = LIBARCHIVE(read_data)(archive_.get(), block_.data(), block_.size());
  if (size < 0) reject(LIBARCHIVE(error_string)(archive_.get()));  // a wrong checksum is only a warning to it
  return {block_.data(), static_cast<std::size_t>(size)};
}

void ArchiveReader::reject(const char* cause) const {
  fail(fault_, std::string("cannot unpack it: ") + (cause != nullptr ? cause : "it is damaged"), hint_);
}

}  // namespace support
}  // namespace molrun
