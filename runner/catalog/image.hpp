// An image says with what software steps run, and how to get it.
#pragma once

#include <string>
#include <vector>

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun {

inline constexpr int image_format = 1;

// The targets that are not the name of an AMD GPU's instruction set, such as gfx90a.
inline constexpr const char* cpu_target = "cpu";
inline constexpr const char* nvidia_target = "nvidia";

// One variant of an image. It is pulled (`reference`), built (`containerfile`), or ready (`file`).
struct Image {
  fs::path source;  // empty for a bare reference, which is not in the catalog
  std::string name;
  std::string summary;
  std::string variant;  // empty if the image has only one form
  std::string reference;
  std::string bootstrap;  // the Debian release to assemble from packages if the pull is impossible
  fs::path containerfile;
  std::string base;                    // the image that the Containerfile receives as its argument BASE
  Strings conda;                       // packages that its context gets, in conda/
  bool is_base_with_packages = false;  // it is its base and those packages, and its Containerfile is molrun's
  Environment build_args;
  fs::path file;                                // .sqsh or .sif
  std::string version;                          // of the program in it
  std::map<std::string, std::string> programs;  // the paths of those that may not be on its PATH
  std::string caveat;                           // what whoever gets it should know
  bool is_preferred = false;                    // to other variants that fit as well
  Strings lacks;  // programs of other variants; a run that calls one gets such a variant
  std::string rocm;
  Strings targets;
  Strings unconfirmed;  // targets that it is only thought to have
};

// There is at least one.
std::vector<Image> load_variants(const fs::path& file);

// An image's file, or a folder with a Containerfile.
Image image_at(const fs::path& path);

// Gives the target to those of the usual arguments for it that the Containerfile declares.
void build_for(Image& image, const std::string& gfx);

// NAME, or NAME@VARIANT.
std::string full_name(const Image& image);

// Tells "registry/name:tag" or an image's id from the name of an image in the catalog.
bool is_reference(const std::string& text);

}  // namespace molrun
