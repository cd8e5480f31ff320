#include <unistd.h>

#include "helpers/testing.hpp"
#include "support/console.hpp"
#include "support/process.hpp"
#include "support/redaction.hpp"

namespace molrun {
namespace {

// The log belongs to the whole process, so each case runs in a fork.
template <typename Work>
void in_fork(const Work& work) {
  EXPECT_EXIT((work(), ::_exit(0)), testing::ExitedWithCode(0), "^$");
}

TEST(LogFile, GetsEarlierMessagesAndCommandsAndOutlivesItsDescriptors) {
  const Scratch folder;
  in_fork([&] {
    for (int i = 0; i < 2000; ++i) log_detail("early " + std::to_string(i) + ".");
    log_to_file(folder / "logs/first.log");
    for (int descriptor = 3; descriptor < 100; ++descriptor) ::close(descriptor);
    capture({{"sh", "-c", "exit 7"}});
    log_to_file(folder / "second.log");
    log_detail("late");
  });
  EXPECT_THAT(read_file(folder / "logs/first.log"),
              AllOf(testing::ContainsRegex("^20[-0-9]+T[:.0-9]+Z .[0-9]+. debug: early 1000\\."),
                    HasSubstr("running sh -c 'exit 7'"), HasSubstr("exited with 7"), Not(HasSubstr("late"))));
  EXPECT_THAT(split(read_file(folder / "second.log"), '\n'), ElementsAre(HasSubstr("debug: late"), ""));
}

TEST(LogFile, ThatCannotBeWrittenIsIgnored) {
  Scratch folder;
  fs::create_symlink(folder.write("other", "kept"), folder / "link.log");
  in_fork([&] {
    for (const fs::path& file : {fs::path("/dev/full"), folder / "gone/logs/a.log", folder / "link.log"}) {
      log_to_file(file);
      log_detail("lost");
    }
  });
  EXPECT_FALSE(is_present(folder / "gone"));
  EXPECT_EQ(read_file(folder / "other"), "kept");
}

TEST(LogFile, ShowsNoSecretOfACommand) {
  EXPECT_EQ(redacted_line({{"x", "--env=HF_TOKEN=a=b", "DB_PASS=c", "U=https://me:d@host/", "--env=N=1"},
                           {{"API_KEY", "e"}, {"MODE", "fast"}}}),
            "env API_KEY='***' MODE=fast x '--env=HF_TOKEN=***' 'DB_PASS=***' 'U=https://***' --env=N=1");
}

}  // namespace
}  // namespace molrun
