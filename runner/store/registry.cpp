#include "store/registry.hpp"

#include <fmt/core.h>

#include "store/image_chain.hpp"
#include "support/json.hpp"
#include "support/pattern.hpp"
#include "support/process.hpp"

namespace molrun {
namespace {

constexpr const char* manifest_types =
    "Accept: application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json, "
    "application/vnd.docker.distribution.manifest.list.v2+json, "
    "application/vnd.docker.distribution.manifest.v2+json";

std::string get(const std::string& url, const Strings& options) {
  Strings argv{"curl", "--disable", "--silent", "--globoff", "--max-time", "30", "--url", url};
  append(argv, options);
  return capture({argv}).out;
}

class Repository {
 public:
  explicit Repository(std::string reference) {
    const std::string first = split(reference, '/').front();
    if (!contains(reference, "/") || first.find_first_of(".:") == std::string::npos) {
      reference = "docker.io/" + reference;
    }
    const std::size_t slash = reference.find('/');
    const std::string host = reference.substr(0, slash);
    const std::size_t end = std::min(reference.find_first_of(":@", slash), reference.size());
    std::string name = reference.substr(slash + 1, end - slash - 1);
    if (host == "docker.io" && !contains(name, "/")) name = "library/" + name;
    version_ = end == reference.size() ? "latest" : split(reference.substr(end + 1), '@').back();
    manifests_ = fmt::format("{}://{}/v2/{}/manifests/", is_loopback_host(host) ? "http" : "https",
                             host == "docker.io" ? "registry-1.docker.io" : host, name);
    if (!is_loopback_host(host)) get_token();
  }

  // For this processor.
  Json manifest() {
    Json found = manifest(version_);
    for (const Json& entry : found.value("manifests", Json::array())) {
      if (entry.at("platform").at("architecture") == "amd64") return manifest(entry.at("digest"));
    }
    return found;
  }

 private:
  Json manifest(const std::string& version) { return Json::parse(get(manifests_ + version, headers_)); }

  // Public registries hand one to anybody.
  void get_token() {
    const std::string answer = get(manifests_ + version_, {"--head"});
    const auto field = [&](const std::string& name) {
      return Pattern(name + "=\"([^\"]*)\"").find_in(answer).value_or("");
    };
    if (!field("realm").starts_with("https://")) return;
    const Json grant = Json::parse(
        get(fmt::format("{}?service={}&scope={}", field("realm"), field("service"), field("scope")), {}));
    append(headers_, {"--header", "Authorization: Bearer " + grant.value("token", "")});
  }

  std::string manifests_;
  std::string version_;
  Strings headers_{"--header", manifest_types};
};

}  // namespace

std::optional<RemoteImage> ask_registry(const std::string& reference, const Environment& environment) {
  if (!has_program(environment, "curl")) return std::nullopt;
  try {
    const Json manifest = Repository(reference).manifest();
    RemoteImage image{.id = manifest.at("config").at("digest")};
    for (const Json& layer : manifest.at("layers")) image.bytes += layer.at("size").get<std::int64_t>();
    if (Pattern("^sha256:[0-9a-f]{64}$", Pattern::Use::match).matches(image.id)) return image;
  } catch (const Json::exception&) {
    // The program that pulls it will say what is wrong.
  }
  return std::nullopt;
}

}  // namespace molrun
