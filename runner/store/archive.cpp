#include "store/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <clocale>
#include <memory>

#include "catalog/names.hpp"
#include "support/pattern.hpp"
#include "support/signals.hpp"

namespace molrun::store {
namespace {

// Linked in the usual way, libarchive and all that it needs would slow every start of molrun.
void* find_symbol(const char* name) {
  static void* const library = ::dlopen("libarchive.so.13", RTLD_NOW);
  void* symbol = library != nullptr ? ::dlsym(library, name) : nullptr;
  if (symbol == nullptr) fail(Fault::machine, "libarchive is not installed", "sudo apt install libarchive13");
  return symbol;
}

#define LIBARCHIVE(function) \
  reinterpret_cast<decltype(&archive_##function)>(find_symbol("archive_" #function))

class Reader {
 public:
  Reader(const fs::path& file, bool is_one_stream, std::int64_t most_bytes) : most_bytes_(most_bytes) {
    std::setlocale(LC_CTYPE, "C.UTF-8");  // for the entries' names
    LIBARCHIVE(read_support_filter_all)(archive_.get());
    (is_one_stream ? LIBARCHIVE(read_support_format_raw)
                   : LIBARCHIVE(read_support_format_all))(archive_.get());
    require(LIBARCHIVE(read_open_filename)(archive_.get(), file.c_str(), block_bytes));
    if (is_one_stream && LIBARCHIVE(filter_count)(archive_.get()) < 2) reject("it is not compressed");
  }

  // Null after the last.
  archive_entry* next() {
    archive_entry* entry = nullptr;
    return require(LIBARCHIVE(read_next_header)(archive_.get(), &entry)) == ARCHIVE_EOF ? nullptr : entry;
  }

  void save_entry(const fs::path& path) {
    const File file(path, O_WRONLY | O_CREAT | O_TRUNC);
    while (const auto size = require(LIBARCHIVE(read_data)(archive_.get(), block_.data(), block_.size()))) {
      throw_if_stopped();
      written_bytes_ += size;
      if (written_bytes_ > most_bytes_) {
        fail(Fault::usage, "it unpacks to over " + format_bytes(most_bytes_) + ", the most for this dataset",
             "if that is as it should be, give its size as 'unpacked_gb' in the dataset's file");
      }
      for (la_ssize_t done = 0; done < size;) {
        const ssize_t more =
            ::write(file.descriptor(), block_.data() + done, static_cast<std::size_t>(size - done));
        if (more < 0) fail_on_file("write", path, errno);
        done += more;
      }
    }
  }

 private:
  static constexpr std::size_t block_bytes = std::size_t{1} << 20U;

  [[noreturn]] static void reject(const char* cause) {
    fail(Fault::work, std::string("cannot unpack it: ") + (cause != nullptr ? cause : "it is damaged"),
         "try again, and then tell whoever publishes it");
  }

  la_ssize_t require(la_ssize_t result) {
    if (result < ARCHIVE_WARN) reject(LIBARCHIVE(error_string)(archive_.get()));
    return result;
  }

  std::int64_t most_bytes_;
  std::int64_t written_bytes_ = 0;
  std::unique_ptr<archive, int (*)(archive*)> archive_{LIBARCHIVE(read_new)(), LIBARCHIVE(read_free)};
  std::vector<char> block_ = std::vector<char>(block_bytes);
};

}  // namespace

bool is_archive(const fs::path& file) {
  return Pattern(R"(\.(zip|tgz|tar(\.\w+)?)$)", Pattern::Use::match).matches(file.filename().string());
}

bool is_compressed(const fs::path& file) {
  return is_one_of(file.extension().string(), {".gz", ".xz", ".zst"});
}

void decompress(const fs::path& file, const fs::path& to, std::int64_t most_bytes) {
  Reader reader(file, true, most_bytes);
  if (reader.next() != nullptr) reader.save_entry(to);
}

void unpack_archive(const fs::path& file, const fs::path& folder, std::int64_t most_bytes) {
  Reader reader(file, false, most_bytes);
  while (archive_entry* entry = reader.next()) {
    const char* stored = LIBARCHIVE(entry_pathname)(entry);
    const std::string name = stored != nullptr ? stored : "";
    const auto type = LIBARCHIVE(entry_filetype)(entry);
    if (fs::path(name + "/").lexically_normal() == ".") continue;
    const fs::path path = folder / catalog::require_inner_path(name, "the dataset's folder");
    if ((type != AE_IFREG && type != AE_IFDIR) || LIBARCHIVE(entry_hardlink)(entry) != nullptr) {
      fail(Fault::usage, "'" + name + "' in it is a link or a device",
           "unpack it by hand, and name its folder");
    }
    make_folders(type == AE_IFDIR ? path : path.parent_path());
    if (type == AE_IFREG) reader.save_entry(path);
  }
}

}  // namespace molrun::store
