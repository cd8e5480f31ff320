#include "analysis/fold/job_zip.hpp"

#include <fmt/core.h>

#include "analysis/fold/file_names.hpp"
#include "analysis/formats/gzip.hpp"
#include "support/archive_reader.hpp"

namespace molrun::analysis {
namespace {

constexpr int most_zip_entries = 100'000;
constexpr const char* unzip_hint = "if this is the file you meant, unpack it first, and name the folder";

bool is_wanted(const ArchiveEntry& entry) {
  const fs::path name = entry.name;
  const std::string format = name_without_gz(name).extension();
  return entry.is_file && !name.filename().string().starts_with('.') &&
         (!structure_stem(name).empty() ||
          is_one_of(format, {".json", ".npz", ".npy", ".pkl", ".csv", ".a3m", ".sto"}));
}

// Visits each wanted entry with its path in the folder.
void for_each_wanted(const fs::path& zip,
                     const std::function<void(const ArchiveEntry&, const fs::path&, ArchiveReader&)>& visit) {
  ArchiveReader reader(zip, ArchiveReader::Format::zip, Fault::usage, "copy or download it again");
  for (int count = 1; const auto entry = reader.next_entry(); ++count) {
    if (count > most_zip_entries) {
      fail(Fault::usage, fmt::format("it has over {} entries", most_zip_entries), unzip_hint);
    }
    if (!is_wanted(*entry)) continue;
    const fs::path name = fs::path(entry->name).lexically_normal();
    if (name.is_absolute() || *name.begin() == "..") {
      fail(Fault::usage, "'" + printable(entry->name) + "' in it leads out of its folder",
           "check where the file comes from");
    }
    visit(*entry, name, reader);
  }
}

}  // namespace

void unpack_job_zip(const fs::path& zip, const fs::path& folder) {
  const std::int64_t most_bytes = most_bytes_unpacked_from(bytes_in(zip));
  std::int64_t bytes = 0;
  const auto count = [&](std::int64_t more) {
    if (more < 0 || more > most_bytes - bytes) {
      fail(Fault::usage,
           fmt::format("it unpacks to over {}, the most for a zip file of {}", format_bytes(most_bytes),
                       format_bytes(bytes_in(zip))),
           unzip_hint);
    }
    bytes += more;
  };
  at_place(zip.string(), [&] {
    // The stated sizes come first, so that nothing is written of a file that is too large.
    for_each_wanted(
        zip, [&](const ArchiveEntry& entry, const fs::path&, ArchiveReader&) { count(entry.stated_bytes); });
    bytes = 0;
    make_folders(folder);
    for_each_wanted(zip, [&](const ArchiveEntry&, const fs::path& name, ArchiveReader& reader) {
      write_file(folder / name, [&](const TextVisitor& write) {
        for (std::string_view block = reader.next_block(); !block.empty(); block = reader.next_block()) {
          count(std::ssize(block));
          write(block);
        }
      });
    });
  });
}

}  // namespace molrun::analysis
