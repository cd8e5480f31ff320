// What fuzzing starts from, and what it has found. A file's name says whether it is sound.
#include "fuzz/parsers.hpp"
#include "helpers/testing.hpp"
#include "support/error.hpp"

namespace molrun {
namespace {

TEST(FuzzCorpus, SoundFilesAreReadAndTheOthersRefused) {
  for (const auto& [name, parse] : parsers()) {
    const std::vector<fs::path> files = matching_paths(source_folder() / "tests/fuzz/corpus" / name / "*");
    for (const fs::path& file : files) {
      bool is_read = true;
      try {
        parse(read_file(file));
      } catch (const Error&) {
        is_read = false;
      }
      EXPECT_EQ(is_read, file.filename().string().starts_with("good")) << file;
    }
  }
}

}  // namespace
}  // namespace molrun
