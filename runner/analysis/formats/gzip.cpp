#include "analysis/formats/gzip.hpp"

#include <zlib.h>

#include <memory>

#include "support/error.hpp"
#include "support/text.hpp"

namespace molrun {

void for_each_unpacked_block(const fs::path& path, const TextVisitor& visit, std::int64_t most_bytes) {
  require_file(path);
  const auto require_within_limit = [&](std::int64_t bytes) {
    if (bytes <= most_bytes) return;
    fail(Fault::usage,
         path.string() + ": it holds over " + format_bytes(most_bytes) + ", the most for such a file",
         "check that this is the file you meant");
  };
  require_within_limit(bytes_in(path));
  const std::unique_ptr<gzFile_s, decltype(&::gzclose)> file(::gzopen(path.c_str(), "rbe"), ::gzclose);
  if (!file) fail_on_file("read", path, errno);
  std::string block(std::size_t{1} << 18U, '\0');
  for (int count = 0;
       (count = ::gzread(file.get(), block.data(), static_cast<unsigned>(block.size()))) > 0;) {
    require_within_limit(::gztell(file.get()));
    visit(std::string_view(block).substr(0, static_cast<std::size_t>(count)));
  }
  int status = Z_OK;
  ::gzerror(file.get(), &status);
  if (status == Z_ERRNO) fail_on_file("read", path, errno);
  if (status != Z_OK) {
    fail(Fault::usage, path.string() + ": the gzip file is cut short or damaged",
         "copy or download it again");
  }
}

std::string read_unpacked(const fs::path& path, std::int64_t most_bytes) {
  std::string content;
  for_each_unpacked_block(
      path, [&](std::string_view block) { content += block; }, most_bytes);
  return content;
}

}  // namespace molrun
