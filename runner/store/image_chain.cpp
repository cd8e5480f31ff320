#include "store/image_chain.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "support/hash.hpp"
#include "support/value.hpp"

namespace molrun::store {
namespace {

constexpr std::size_t longest_chain = 10;

// By content, so that every checkout and installation of one catalog finds the same image.
std::string digest_of_context(const catalog::Image& image) {
  const fs::path folder = image.containerfile.parent_path();
  Strings parts;
  for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
    if (!fs::is_regular_file(file) || file == image.source) continue;
    parts.push_back(file.lexically_relative(folder).string() + " " + content_digest(file));
  }
  std::ranges::sort(parts);
  parts.push_back(image.containerfile.filename());
  append(parts, image.conda);
  for (const auto& [name, value] : image.build_args) append(parts, {name, value});
  return digest_of(parts);
}

std::string stored_reference(const catalog::Image& image, const std::string& base) {
  if (!image.file.empty()) return image.file;
  if (image.containerfile.empty() && image.bootstrap.empty()) return image.reference;
  const std::string context = image.containerfile.empty() ? "" : digest_of_context(image);
  const std::string digest = digest_of({image.reference, image.bootstrap, base, context});
  return "localhost/molrun/" + slug_of(fs::path(image.name).filename()) + ":" + digest.substr(0, 12);
}

}  // namespace

std::string slug_of(const std::string& text) {
  std::string plain = lower_case(text.substr(0, 80));
  std::ranges::replace_if(
      plain, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
  return trim(plain).empty() ? "image" : join(words(plain), "-");
}

bool is_loopback_host(const std::string& host) {
  const std::string name = split(host, ':').front();
  in_addr address{};
  return name == "localhost" || host.starts_with("[::1]") ||
         (::inet_pton(AF_INET, name.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24U == 127);
}

ImageChain resolve_image(const catalog::Catalog& catalog, const catalog::Image& image) {
  ImageChain chain{{.image = image}};
  while (!chain.back().image.base.empty()) {
    if (chain.size() == longest_chain) {
      fail(Fault::usage, chain.back().image.source.string() + ": the image is its own base",
           "give 'base' another image");
    }
    chain.push_back({.image = catalog.variants(chain.back().image.base).front()});
    if (image.base.starts_with('/')) catalog::build_for(chain.back().image, image.build_target);
  }
  std::string base;
  for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
    base = link->reference = stored_reference(link->image, base);
  }
  return chain;
}

bool is_from_catalog(const ImageChain& chain) {
  return std::ranges::all_of(chain, [](const StoredImage& link) { return !link.image.source.empty(); });
}

bool is_on_loopback(const std::string& reference) {
  return contains(reference, "/") && !reference.starts_with("localhost/") &&
         is_loopback_host(split(reference, '/')[0]);
}

bool is_offline(const Environment& environment) {
  const std::string value = variable(environment, "MOLRUN_OFFLINE");
  return !value.empty() && value != "0" && parse_bool(value).value_or(true);
}

std::optional<Problem> why_unobtainable(const catalog::Image& image, const Environment& environment) {
  if (image.reference.empty() || !image.bootstrap.empty()) return std::nullopt;
  const std::string absent = "image " + image.reference + " is not on this machine";
  if (image.reference.starts_with("localhost/")) {
    return Problem{absent, "localhost/ names an image that was built here; build or load it first"};
  }
  if (is_offline(environment) && !is_on_loopback(image.reference)) {
    return Problem{absent + ", and MOLRUN_OFFLINE forbids pulling it",
                   "unset MOLRUN_OFFLINE, or load the image by hand"};
  }
  return std::nullopt;
}

}  // namespace molrun::store
