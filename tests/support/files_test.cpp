#include <sys/wait.h>

#include "helpers/testing.hpp"
#include "support/hash.hpp"
#include "support/process.hpp"

namespace molrun {
namespace {

TEST(Files, OnlyTheFirstClaimSucceedsAndNoDraftIsLeft) {
  const Scratch scratch;
  EXPECT_TRUE(claim_folder(scratch / "1", "owner", "first"));
  EXPECT_FALSE(claim_folder(scratch / "1", "owner", "second"));
  EXPECT_EQ(read_file(scratch / "1/owner"), "first");
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
}

TEST(Files, LinesEndAtEitherBreakAndAreBounded) {
  Scratch scratch;
  std::vector<std::size_t> lengths;
  for_each_line(scratch.write("log", "ab\r\nc\r" + std::string(200'000, 'x') + "\nlast"),
                [&](std::string_view line) { lengths.push_back(line.size()); });
  EXPECT_THAT(lengths, ElementsAre(2, 1, 65536, 4));
}

TEST(Files, DotsAfterALinkMeanWhatTheKernelTakesThemFor) {
  Scratch scratch;
  scratch.write("real/inner/file", "");
  fs::create_symlink(scratch / "real/inner", scratch / "link");
  EXPECT_EQ(absolute_path(scratch / "link/../x"), scratch / "real/x");
  EXPECT_EQ(absolute_path(scratch / "link/"), scratch / "link");
  EXPECT_EQ(absolute_path(scratch / "real/."), scratch / "real");
}

TEST(Files, WithinComparesWholeNames) {
  EXPECT_TRUE(is_within("/a/b/c", "/a/b"));
  EXPECT_FALSE(is_within("/a/bc", "/a/b"));
}

TEST(Hash, IsSha256) {
  Scratch scratch;
  EXPECT_EQ(sha256_of_file(scratch.write("file", "abc")),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_NE(digest_of({"ab", "c"}), digest_of({"a", "bc"}));
}

TEST(Hash, AFolderCountsByItsContentAndNotItsTimes) {
  Scratch scratch;
  for (const char* folder : {"a", "b"}) scratch.write(fs::path(folder) / "inner/file", "text");
  fs::last_write_time(scratch / "b/inner/file", fs::file_time_type());
  EXPECT_EQ(content_digest(scratch / "a"), content_digest(scratch / "b"));
  scratch.write("b/inner/file", "next");
  EXPECT_NE(content_digest(scratch / "a"), content_digest(scratch / "b"));
}

TEST(Process, TellsASignalFromAnExit) {
  EXPECT_EQ(capture({{"sh", "-c", "exit 9"}}).exit_code, 9);
  EXPECT_EQ(capture({{"sh", "-c", "kill -9 $$"}}).exit_code, 137);
  EXPECT_THAT(complaint_of([] { capture({{"no-such-program"}}); }), HasSubstr("command not found"));
}

TEST(WorkFolder, ClearsAwayOneWhoseProcessWasKilledButNoneThatIsInUse) {
  const Scratch scratch;
  const WorkFolder in_use(scratch.path());
  const int child = ::fork();
  if (child == 0) {
    const WorkFolder abandoned(scratch.path());
    ::raise(SIGKILL);
  }
  ::waitpid(child, nullptr, 0);
  ASSERT_EQ(matching_paths(scratch / ".m*").size(), 2);
  const WorkFolder next(scratch.path());
  EXPECT_THAT(matching_paths(scratch / ".m*"), testing::UnorderedElementsAre(in_use.path(), next.path()));
}

}  // namespace
}  // namespace molrun
