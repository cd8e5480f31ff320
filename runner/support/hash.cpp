#include "support/hash.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <memory>
#include <random>
#include <span>

#include "support/error.hpp"
#include "support/signals.hpp"

namespace molrun {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

class Sha256 {
 public:
  Sha256() {
    if (EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) != 1) {
      fail(Fault::machine, "OpenSSL offers no SHA-256", "check OPENSSL_CONF and the OpenSSL installation");
    }
  }

  void add(std::string_view bytes) { EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()); }

  std::string finish() {
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned size = 0;
    EVP_DigestFinal_ex(context_.get(), digest.data(), &size);
    std::string hex;
    for (const unsigned char byte : std::span(digest.data(), size)) hex += fmt::format("{:02x}", byte);
    return hex;
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

std::string digest_of_folder(const fs::path& folder, const std::function<bool(const fs::path&)>& skip) {
  Strings listing;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied), end;
       entry != end; ++entry) {
    throw_if_stopped();
    std::error_code ignored;  // a dangling link counts by its name
    if (!entry->is_directory(ignored)) {
      listing.push_back(fmt::format("{} {} {}", entry->path().lexically_relative(folder).string(),
                                    entry->file_size(ignored),
                                    entry->last_write_time(ignored).time_since_epoch().count()));
    } else if (skip && skip(entry->path())) {
      entry.disable_recursion_pending();
    }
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

std::string quick_digest(const fs::path& path, const std::function<bool(const fs::path&)>& skip) {
  if (fs::is_directory(path)) return digest_of_folder(path, skip);
  if (!fs::is_regular_file(path)) return "";
  const std::uintmax_t size = fs::file_size(path);
  if (size <= 64 * mebibyte) return sha256_of_file(path);
  return digest_of({std::to_string(size), read_head(path, mebibyte), read_tail(path, mebibyte)});
}

std::string random_hex(std::size_t digits) {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random()).substr(0, digits);
}

}  // namespace molrun
