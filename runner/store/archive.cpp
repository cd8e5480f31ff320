#include "store/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>
#include <fcntl.h>

#include <clocale>
#include <memory>

#include "catalog/names.hpp"
#include "support/pattern.hpp"
#include "support/signals.hpp"

namespace molrun {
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

}  // namespace

bool is_archive(const fs::path& file) {
  return Pattern(R"(\.(zip|tgz|tar(\.\w+)?)$)", Pattern::Use::match).matches(file.filename().string());
}

void unpack_archive(const fs::path& file, const fs::path& folder) {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // for the entries' names
  const std::unique_ptr<archive, int (*)(archive*)> reader(LIBARCHIVE(read_new)(), LIBARCHIVE(read_free));
  const auto require = [&](int result) {
    if (result >= ARCHIVE_WARN) return result;
    const char* cause = LIBARCHIVE(error_string)(reader.get());
    fail(Fault::machine, std::string("cannot unpack it: ") + (cause != nullptr ? cause : "it is damaged"),
         "check the free space, and tell whoever publishes it");
  };
  LIBARCHIVE(read_support_filter_all)(reader.get());
  LIBARCHIVE(read_support_format_all)(reader.get());
  require(LIBARCHIVE(read_open_filename)(reader.get(), file.c_str(), std::size_t{1} << 20U));

  for (archive_entry* entry = nullptr;
       require(LIBARCHIVE(read_next_header)(reader.get(), &entry)) != ARCHIVE_EOF;) {
    throw_if_stopped();
    const char* stored = LIBARCHIVE(entry_pathname)(entry);
    const std::string name = stored != nullptr ? stored : "";
    const auto type = LIBARCHIVE(entry_filetype)(entry);
    if (fs::path(name + "/").lexically_normal() == ".") continue;
    const fs::path path = folder / require_inner_path(name, "the dataset's folder");
    if ((type != AE_IFREG && type != AE_IFDIR) || LIBARCHIVE(entry_hardlink)(entry) != nullptr) {
      fail(Fault::usage, "'" + name + "' in it is a link or a device",
           "unpack it by hand, and name its folder");
    }
    make_folders(type == AE_IFDIR ? path : path.parent_path());
    if (type == AE_IFREG) {
      require(
          LIBARCHIVE(read_data_into_fd)(reader.get(), File(path, O_WRONLY | O_CREAT | O_TRUNC).descriptor()));
    }
  }
}

}  // namespace molrun
