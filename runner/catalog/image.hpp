// An image says with what software steps run, and how to get it.
#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun {

inline constexpr int image_format = 1;

// The targets that are not the name of an AMD GPU's instruction set, such as gfx90a.
inline constexpr const char* cpu_target = "cpu";
inline constexpr const char* nvidia_target = "nvidia";

// One variant of an image. It is either pulled (`reference`) or built (`containerfile`).
struct Image {
  fs::path source;  // empty for a bare reference, which is not in the catalog
  std::string name;
  std::string summary;
  std::string variant;  // empty if the image has only one form
  std::string reference;
  std::string bootstrap;  // the Debian release to assemble from packages if the pull is impossible
  fs::path containerfile;
  std::string base;  // the image that the Containerfile receives as its argument BASE
  std::string rocm;
  Strings targets;
  Strings unconfirmed;  // targets that it is only thought to have
};

// There is at least one.
std::vector<Image> load_variants(const fs::path& file);

// NAME, or NAME@VARIANT.
std::string full_name(const Image& image);

// Tells "registry/name:tag" or an image's id from the name of an image in the catalog.
bool is_reference(const std::string& text);

}  // namespace molrun
