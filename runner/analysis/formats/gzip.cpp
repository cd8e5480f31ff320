#include "analysis/formats/gzip.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <memory>

#include "support/error.hpp"
#include "support/text.hpp"

namespace molrun::analysis {
namespace {

// One pass over a file. zlib reads a file that is not gzipped as it is.
class GzipReader {
 public:
  GzipReader(const fs::path& path, std::int64_t most_bytes)
      : path_(path), packed_bytes_(bytes_in(path)), most_bytes_(most_bytes) {
    if (!file_) fail_on_file("read", path, errno);
    require_within_limits(packed_bytes_);
  }

  // Empty at the end of the file.
  std::string_view next_block() {
    const int count = ::gzread(file_.get(), block_.data(), static_cast<unsigned>(block_.size()));
    if (count > 0) {
      require_within_limits(::gztell(file_.get()));
      return std::string_view(block_).substr(0, static_cast<std::size_t>(count));
    }
    int status = Z_OK;
    ::gzerror(file_.get(), &status);
    if (status == Z_ERRNO) fail_on_file("read", path_, errno);
    if (status != Z_OK) {
      fail(Fault::usage, path_.string() + ": the gzip file is cut short or damaged",
           "copy or download it again");
    }
    return {};
  }

  // Whether much has been read, and it was compressed better than real data is.
  [[nodiscard]] bool is_suspect() const {
    const std::int64_t bytes = ::gztell(file_.get());
    return bytes > 32'000'000 && bytes > most_compression_ratio * ::gzoffset(file_.get());
  }

 private:
  void require_within_limits(std::int64_t bytes) const {
    if (bytes > most_bytes_) {
      fail(Fault::usage,
           path_.string() + ": it holds over " + format_bytes(most_bytes_) + ", the most for such a file",
           "check that this is the file you meant");
    }
    if (const std::int64_t most = most_bytes_unpacked_from(packed_bytes_); bytes > most) {
      fail(Fault::usage,
           fmt::format("{}: it unpacks to over {}, the most for a gzip file of {}", path_.string(),
                       format_bytes(most), format_bytes(packed_bytes_)),
           "if this is the file you meant, unpack it first with gunzip");
    }
  }

  fs::path path_;
  std::int64_t packed_bytes_;
  std::int64_t most_bytes_;
  std::string block_ = std::string(std::size_t{1} << 18U, '\0');
  std::unique_ptr<gzFile_s, decltype(&::gzclose)> file_{::gzopen(path_.c_str(), "rbe"), ::gzclose};
};

}  // namespace

void for_each_unpacked_block(const fs::path& path, const TextVisitor& visit, std::int64_t most_bytes) {
  require_file(path);
  GzipReader reader(path, most_bytes);
  bool is_measured = false;
  for (std::string_view block = reader.next_block(); !block.empty(); block = reader.next_block()) {
    // A pass that keeps nothing finds out whether the file is too large, before the visitor fills the memory.
    if (!is_measured && reader.is_suspect()) {
      for (GzipReader trial(path, most_bytes); !is_measured;) is_measured = trial.next_block().empty();
    }
    visit(block);
  }
}

BlockReader open_unpacked(const fs::path& path, std::int64_t most_bytes) {
  require_file(path);
  return [reader = std::make_shared<GzipReader>(path, most_bytes)] { return reader->next_block(); };
}

std::string read_unpacked(const fs::path& path, std::int64_t most_bytes) {
  std::string content;
  for_each_unpacked_block(
      path, [&](std::string_view block) { content += block; }, most_bytes);
  return content;
}

}  // namespace molrun::analysis
