// An image says with what software steps run, and how to get it.
#pragma once

#include <string>

#include "support/files.hpp"

namespace molrun {

inline constexpr int image_format = 1;

// Either pulled (`reference`) or built (`containerfile`).
struct Image {
  fs::path source;  // empty for a bare reference, which is not in the catalog
  std::string name;
  std::string summary;
  std::string reference;
  std::string bootstrap;  // the Debian release to assemble from packages if the pull is impossible
  fs::path containerfile;
  std::string base;  // the image that the Containerfile receives as its argument BASE
};

Image load_image(const fs::path& file);

// Tells "registry/name:tag" or an image's id from the name of an image in the catalog.
bool is_reference(const std::string& text);

}  // namespace molrun
