// The catalog's description of a container image: what software it has, and how to get it.
#pragma once

#include <string>
#include <vector>

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun::catalog {

inline constexpr int image_format = 1;

// A target is the hardware that an image was built for: an AMD instruction set such as gfx90a, or one of
// these.
inline constexpr const char* cpu_target = "cpu";
inline constexpr const char* nvidia_target = "nvidia";

// The definition of a container image, or of one variant of it, such as a build for certain GPUs. The image
// is pulled (`reference`), built (`containerfile`), or already a file (`file`).
struct Image {
  fs::path source;  // empty for a bare reference, which is not in the catalog
  std::string name;
  std::string summary;
  std::string variant;  // empty if the image has only one form
  std::string reference;
  std::string bootstrap;  // the Debian release to assemble from packages if the pull is impossible
  fs::path containerfile;
  std::string base;                    // the image that the Containerfile receives as its argument BASE
  Strings conda;                       // packages to put in conda/ of the build context
  bool is_base_with_packages = false;  // only `base` plus `conda`, built with molrun's own Containerfile
  Environment build_args;
  fs::path file;                                // .sqsh or .sif
  std::string version;                          // of the image's main program
  std::map<std::string, std::string> programs;  // paths of programs that may not be on PATH
  std::string caveat;                           // a limitation to tell the user about
  bool is_preferred = false;                    // over other variants that fit equally well
  Strings lacks;  // programs that only other variants have; a run that calls one gets another variant
  std::string rocm;
  Strings targets;
  Strings unconfirmed;  // targets that are expected to work, but not confirmed
  std::string base_argument =
      "BASE";                // another argument that receives `base`, if the Containerfile wants that
  std::string build_target;  // the GPU target to build it and its base for
};

// Reads an image's YAML file. The result has at least one variant.
std::vector<Image> load_variants(const fs::path& file);

// Describes an image that is given as a .sqsh or .sif file, or as a folder with a Containerfile.
Image image_at(const fs::path& path);

// Sets the build arguments that conventionally name the GPU target, where the Containerfile declares them.
void build_for(Image& image, const std::string& gfx);

// NAME, or NAME@VARIANT.
std::string full_name(const Image& image);

// Whether the text is "registry/name:tag" or an image id, rather than a name in the catalog.
bool is_reference(const std::string& text);

}  // namespace molrun::catalog
