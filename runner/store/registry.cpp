#include "store/registry.hpp"

#include "store/image_chain.hpp"
#include "support/console.hpp"
#include "support/hash.hpp"
#include "support/places.hpp"
#include "support/process.hpp"

namespace molrun::store {

Command skopeo(const Strings& arguments) {
  const fs::path own = own_library("skopeo");
  // A policy says whose signatures to demand. Machines without Podman have none, and skopeo would refuse.
  Command command{{is_present(own) ? own.string() : "skopeo"}};
  if (!is_present("/etc/containers/policy.json")) command.argv.emplace_back("--insecure-policy");
  append(command.argv, arguments);
  return command;
}

std::optional<ImageSummary> ask_registry(const std::string& reference, const Environment& environment) {
  if (!is_present(own_library("skopeo")) && !has_program(environment, "skopeo")) {
    log_detail("there is no skopeo to ask for the id of " + reference);
    return std::nullopt;
  }
  const auto inspect = [&](const Strings& options) {
    Strings argv{"--command-timeout=30s", "inspect", "--no-creds"};
    if (is_on_loopback(reference)) argv.emplace_back("--tls-verify=false");
    append(argv, options);
    argv.push_back("docker://" + reference);
    return capture(skopeo(argv));
  };
  const Output configuration = inspect({"--config", "--raw"});
  if (configuration.exit_code != 0) return std::nullopt;  // the program that pulls it will say what is wrong
  ImageSummary image{.id = "sha256:" + sha256(configuration.out)};
  for (const std::string& size :
       words(inspect({"--no-tags", "--format={{range .LayersData}}{{.Size}} {{end}}"}).out)) {
    image.bytes += parse_integer(size).value_or(0);
  }
  return image;
}

}  // namespace molrun::store
