#include "store/archive.hpp"

#include "helpers/testing.hpp"
#include "support/process.hpp"

namespace molrun {
namespace {

TEST(Archive, IsUnpackedOnlyUpToALimitOnAllItsFilesTogether) {
  Scratch folder;
  for (const char* name : {"a", "b"}) folder.write(name, std::string(1000, 'x'));
  ASSERT_EQ(capture({{"tar", "-czf", "both.tgz", "a", "b"}}, folder.path()).exit_code, 0);
  unpack_archive(folder / "both.tgz", folder / "whole", 2000);
  EXPECT_EQ(bytes_in(folder / "whole"), 2000);
  EXPECT_THAT(complaint_of([&] { unpack_archive(folder / "both.tgz", folder / "cut", 1500); }),
              HasSubstr("it unpacks to over 1.5 kB"));
}

}  // namespace
}  // namespace molrun
