// Asking a registry about an image without pulling it.
#pragma once

#include <optional>
#include <string>

#include "support/command.hpp"

namespace molrun::store {

// The id and the size of a container image.
struct ImageSummary {
  std::string id;          // "sha256:" and the digest of its configuration, as container engines give it
  std::int64_t bytes = 0;  // from a registry, the size of the compressed layers; 0 if it is not known
};

// Asks with skopeo, about the image for this machine's architecture. Returns nothing if the registry wants a
// login or does not answer, or if there is no skopeo.
std::optional<ImageSummary> ask_registry(const std::string& reference, const Environment& environment);

// A command of molrun's own skopeo, or else of the one on PATH.
Command skopeo(const Strings& arguments);

}  // namespace molrun::store
