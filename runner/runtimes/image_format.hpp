// The interface of a runtime's image files.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun::runtimes {

// The arguments for pulling a container image: its reference in a registry, and how to download it.
struct ImageSource {
  std::string reference;
  bool plain_http = false;
  fs::path work;  // a folder on a local disk, for temporary files
  Environment environment;
};

// A callback that maps a path inside an unpacked image, given without the first slash, to the host's path.
using ImagePathResolver = std::function<fs::path(const fs::path&)>;

// A kind of file that holds a whole image, such as .sif or .sqsh, and the commands that write such a file.
// `root` is the folder of an unpacked image, and `work` a folder for temporary files.
class ImageFormat {
 public:
  virtual ~ImageFormat() = default;

  [[nodiscard]] virtual std::string extension() const = 0;  // with its dot

  // A warning if the runtime can also start this file of another format; nothing if it cannot.
  [[nodiscard]] virtual std::optional<std::string> foreign_file_warning(const fs::path& /*file*/) const {
    return std::nullopt;
  }

  [[nodiscard]] virtual Command pull(const ImageSource& image, const fs::path& file) const = 0;

  // The first command pulls, and any others unpack.
  [[nodiscard]] virtual std::vector<Command> pull_unpacked(const ImageSource& image,
                                                           const fs::path& root) const = 0;

  // Converts what `docker save` wrote. Nothing if the format can only be packed from a folder.
  [[nodiscard]] virtual std::optional<Command> convert_archive(const fs::path& /*tar*/,
                                                               const fs::path& /*file*/,
                                                               const fs::path& /*work*/) const {
    return std::nullopt;
  }

  // Adds what the runtime needs to the files of an exported container. `variables` are NAME=VALUE.
  virtual void complete_root(const ImagePathResolver& in_image, const Strings& variables) const = 0;

  // Puts the folder first on the PATH of an unpacked image.
  virtual void prepend_to_path(const ImagePathResolver& in_image, const std::string& folder) const = 0;

  [[nodiscard]] virtual Command pack(const fs::path& root, const fs::path& file,
                                     const fs::path& work) const = 0;
};

}  // namespace molrun::runtimes
