#include "store/archive.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "catalog/names.hpp"
#include "support/archive_reader.hpp"
#include "support/pattern.hpp"
#include "support/signals.hpp"

namespace molrun::store {
namespace {

ArchiveReader open_download(const fs::path& file, ArchiveReader::Format format) {
  return {file, format, Fault::work, "try again, and then tell whoever publishes it"};
}

void save_entry(ArchiveReader& reader, const fs::path& path, std::int64_t& written_bytes,
                std::int64_t most_bytes) {
  const File file(path, O_WRONLY | O_CREAT | O_TRUNC);
  for (std::string_view block = reader.next_block(); !block.empty(); block = reader.next_block()) {
    throw_if_stopped();
    written_bytes += std::ssize(block);
    if (written_bytes > most_bytes) {
      fail(Fault::usage, "it unpacks to over " + format_bytes(most_bytes) + ", the most for this dataset",
           "if that is as it should be, give its size as 'unpacked_gb' in the dataset's file");
    }
    while (!block.empty()) {
      const ssize_t done = ::write(file.descriptor(), block.data(), block.size());
      if (done < 0) fail_on_file("write", path, errno);
      block.remove_prefix(static_cast<std::size_t>(done));
    }
  }
}

}  // namespace

bool is_archive(const fs::path& file) {
  return Pattern(R"(\.(zip|tgz|tar(\.\w+)?)$)", Pattern::Use::match).matches(file.filename().string());
}

bool is_compressed(const fs::path& file) {
  return is_one_of(file.extension().string(), {".gz", ".xz", ".zst"});
}

void decompress(const fs::path& file, const fs::path& to, std::int64_t most_bytes) {
  ArchiveReader reader = open_download(file, ArchiveReader::Format::one_stream);
  std::int64_t written_bytes = 0;
  if (reader.next_entry()) save_entry(reader, to, written_bytes, most_bytes);
}

void unpack_archive(const fs::path& file, const fs::path& folder, std::int64_t most_bytes) {
  ArchiveReader reader = open_download(file, ArchiveReader::Format::any);
  std::int64_t written_bytes = 0;
  while (const auto entry = reader.next_entry()) {
    if (fs::path(entry->name + "/").lexically_normal() == ".") continue;
    const fs::path path = folder / catalog::require_inner_path(entry->name, "the dataset's folder");
    if (!entry->is_file && !entry->is_folder) {
      fail(Fault::usage, "'" + entry->name + "' in it is a link or a device",
           "unpack it by hand, and name its folder");
    }
    make_folders(entry->is_folder ? path : path.parent_path());
    if (entry->is_file) save_entry(reader, path, written_bytes, most_bytes);
  }
}

}  // namespace molrun::store
