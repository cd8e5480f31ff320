// An image's files, unpacked in a folder: filling it without Podman or Docker, and packing it as a .sqsh or
// .sif.
#pragma once

#include "store/tool_runner.hpp"
#include "store/image_chain.hpp"

namespace molrun {

// Whether RootFolder::assemble can make the image: it is pulled or bootstrapped, or adds only conda-forge's
// packages to such an image.
bool can_assemble(const ImageChain& chain);

// Writes a .sif file, or a folder if `target` has another name.
Command apptainer_build(const fs::path& target, const std::string& source, const fs::path& work);

// With Apptainer or Enroot, whichever starts files of that extension.
Command pull_command(const std::string& reference, const std::string& extension, const fs::path& target,
                     const fs::path& work, const Environment& environment);

class RootFolder {
 public:
  // It lies in `work`. `extension` is that of the file that it will become.
  RootFolder(const fs::path& work, std::string extension, const Environment& environment, ToolRunner& tools)
      : work_(work),
        root_(work / "root"),
        extension_(std::move(extension)),
        environment_(environment),
        tools_(tools) {}

  // Fills it from an exported container, whose variables are NAME=VALUE.
  void extract(const fs::path& tar, const Strings& variables);

  void assemble(const ImageChain& chain);

  void pack(const fs::path& file);

 private:
  bool pull(const std::string& reference);
  void run(const std::string& action, const Command& command);
  [[nodiscard]] fs::path inside(const fs::path& path) const;

  fs::path work_;
  fs::path root_;
  std::string extension_;
  const Environment& environment_;
  ToolRunner& tools_;
};

}  // namespace molrun
