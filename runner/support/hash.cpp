#include "support/hash.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <random>

#include "support/signals.hpp"

namespace molrun {
inline namespace support {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

// OpenSSL's newer interface loads its providers first, which would be a fifth of what `molrun plan` does.
class Sha256 {
 public:
  Sha256() { SHA256_Init(&context_); }

  void add(std::string_view bytes) { SHA256_Update(&context_, bytes.data(), bytes.size()); }

  std::string finish() {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256_Final(digest.data(), &context_);
    return fmt::format("{:02x}", fmt::join(digest, ""));
  }

 private:
  SHA256_CTX context_{};
};

std::string digest_of_folder(const fs::path& folder) {
  Strings listing;
  std::error_code unreadable;
  for (const fs::path& path : fs::directory_iterator(folder, unreadable)) {
    const std::string content = fs::is_symlink(path) ? fs::read_symlink(path).string() : content_digest(path);
    listing.push_back(path.filename().string() + " " + content);
  }
  std::ranges::sort(listing);
  return digest_of(listing);
}

}  // namespace

std::string sha256(std::string_view text) {
  Sha256 hash;
  hash.add(text);
  return hash.finish();
}

std::string sha256_of_file(const fs::path& path) {
  Sha256 hash;
  for_each_block(path, [&](std::string_view block) {
    throw_if_stopped();
    hash.add(block);
  });
  return hash.finish();
}

std::string digest_of(const Strings& parts) {
  Sha256 hash;
  for (const std::string& part : parts) hash.add(fmt::format("{}:{}", part.size(), part));
  return hash.finish();
}

std::string content_digest(const fs::path& path) {
  if (::access(path.c_str(), R_OK) != 0) return "";
  if (fs::is_directory(path)) return digest_of_folder(path);
  if (!fs::is_regular_file(path)) return "";
  const std::uintmax_t size = fs::file_size(path);
  if (size <= 64 * mebibyte) return sha256_of_file(path);
  return digest_of({std::to_string(size), read_head(path, mebibyte), read_tail(path, mebibyte)});
}

std::string random_hex(std::size_t digits) {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random()).substr(0, digits);
}

}  // namespace support
}  // namespace molrun
