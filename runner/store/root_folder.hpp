// Making an image's file from a folder, which needs no container engine.
#pragma once

#include "runtimes/image_format.hpp"
#include "store/image_chain.hpp"
#include "store/tool_runner.hpp"

namespace molrun::store {

// Whether RootFolder::assemble can make the image: it is pulled or bootstrapped, or adds only conda-forge's
// packages to such an image.
bool can_assemble(const ImageChain& chain);

// Builds an image's root file system in a work folder, which the caller owns and removes. Fill it with
// extract or assemble, then pack it.
class RootFolder {
 public:
  // The folder is created inside `work`. `format` is that of the file that it will become.
  RootFolder(const fs::path& work, const runtimes::ImageFormat& format, const Environment& environment,
             ToolRunner& tools)
      : work_(work), root_(work / "root"), format_(format), environment_(environment), tools_(tools) {}

  // Unpacks an exported container. `variables` are its NAME=VALUE settings.
  void extract(const fs::path& tar, const Strings& variables);

  // Pulls or bootstraps the base image, and installs the conda packages, if any.
  void assemble(const ImageChain& chain);

  void pack(const fs::path& file);

 private:
  void get_base(const StoredImage& base);
  bool pull(const std::string& reference);
  void unpack(const fs::path& archive, const fs::path& folder);
  void run(const std::string& action, const Command& command);
  [[nodiscard]] fs::path inside(const fs::path& path) const;

  fs::path work_;
  fs::path root_;
  const runtimes::ImageFormat& format_;
  const Environment& environment_;
  ToolRunner& tools_;
};

}  // namespace molrun::store
