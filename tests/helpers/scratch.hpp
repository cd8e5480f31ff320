// Files for tests: their own, the project's, and the shared samples.
#pragma once

#include <string>

#include "helpers/layers.hpp"
#include "support/files.hpp"

namespace molrun {

// A temporary folder for a test's files, which is removed when the object is destroyed.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

  fs::path write(const fs::path& name, std::string_view content);

 private:
  fs::path path_;
};

fs::path source_folder();
fs::path build_folder();

// Real inputs and logs that others have published, and so are not in the repository.
fs::path sample(const fs::path& name);

}  // namespace molrun
