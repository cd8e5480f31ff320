// Asking a registry about an image without pulling it.
#pragma once

#include <optional>
#include <string>

#include "support/command.hpp"

namespace molrun {

struct RemoteImage {
  std::string id;          // as Podman would give it
  std::int64_t bytes = 0;  // compressed
};

// Nothing if the registry wants a login or does not answer, or if curl is missing.
std::optional<RemoteImage> ask_registry(const std::string& reference, const Environment& environment);

}  // namespace molrun
