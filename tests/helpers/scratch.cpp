#include "helpers/scratch.hpp"

#include "support/hash.hpp"
#include "support/process.hpp"

namespace molrun {

Scratch::Scratch() : path_(fs::canonical(fs::temp_directory_path()) / ("molrun-test-" + random_hex(10))) {
  make_folders(path_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Scratch::write(const fs::path& name, std::string_view content) {
  write_file(path_ / name, content);
  return path_ / name;
}

fs::path source_folder() { return SOURCE_FOLDER; }

fs::path build_folder() { return BUILD_FOLDER; }

fs::path sample(const fs::path& name) {
  const std::string chosen = variable(own_environment(), "MOLRUN_TEST_DATA");
  return (chosen.empty() ? source_folder().parent_path() / "shared/data" : absolute_path(chosen)) / name;
}

}  // namespace molrun
