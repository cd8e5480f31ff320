#include "host/leases/lease.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>

#include "helpers/machines.hpp"
#include "helpers/testing.hpp"
#include "host/machine.hpp"
#include "support/hash.hpp"

namespace molrun {
namespace {

class Leasing : public testing::Test, public Scratch {
 protected:
  Leasing() {
    for (const int index : {0, 1}) add_gpu(path(), index);
  }

  [[nodiscard]] LeaseRequest wanted(int gpus, int cpus = 0) const {
    return {.folder = path() / "leases",
            .root = path(),
            .run = random_hex(8),
            .mark = random_hex(16),
            .candidates = survey_gpus(path()).gpus,
            .gpus = gpus,
            .allowed_cpus = {0, 1, 2},
            .cpus = cpus};
  }

  // With no room for any file, the kernel kills the process at its first write, which is that of the claim.
  void die_while_claiming() const {
    Lease lease(wanted(1));
    const rlimit no_bytes{};
    ::prctl(PR_SET_DUMPABLE, 0);
    std::signal(SIGXFSZ, SIG_DFL);
    ::setrlimit(RLIMIT_FSIZE, &no_bytes);
    lease.try_take();
  }

  std::function<Lease::TimePoint()> clock() {
    return [this] { return now; };
  }

  static void backdate(const fs::path& file) {
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::minutes(1));
  }

  Lease::TimePoint now;
};

TEST_F(Leasing, WaitsUntilTheHolderLetsGo) {
  std::optional<Lease> first(wanted(1));
  Lease second(wanted(2), clock());
  ASSERT_TRUE(first->try_take());
  EXPECT_FALSE(second.try_take());
  EXPECT_THAT(second.waiting().text,
              testing::MatchesRegex("waiting for 2 GPUs: number 1 in the queue; .* has 1"));
  Lease third(wanted(1));
  EXPECT_FALSE(third.try_take());
  EXPECT_THAT(third.waiting().text, HasSubstr("1 kept for the runs ahead"));
  first.reset();
  now += second.retry_delay();
  EXPECT_TRUE(second.try_take());
}

TEST_F(Leasing, ComesBackAfterTheFolderIsCleaned) {
  Lease lease(wanted(2));
  ASSERT_TRUE(lease.try_take());
  fs::remove_all(path() / "leases");
  lease.keep();
  EXPECT_FALSE(Lease(wanted(1)).try_take());
}

TEST_F(Leasing, TwoRunsNeverShareACore) {
  Lease first(wanted(0, 2));
  Lease second(wanted(0, 1));
  ASSERT_TRUE(first.try_take() && second.try_take());
  EXPECT_THAT(first.grant().cpus, ElementsAre(0, 1));
  EXPECT_THAT(second.grant().cpus, ElementsAre(2));
  EXPECT_FALSE(Lease(wanted(0, 1)).try_take());
}

TEST_F(Leasing, AvoidsAGpuThatSomeoneUsesWithoutALease) {
  write("sys/class/kfd/kfd/proc/4242/vram_0", "4096");
  Lease first(wanted(1));
  ASSERT_TRUE(first.try_take());
  EXPECT_EQ(first.grant().gpus.at(0).index, 1);

  LeaseRequest bold = wanted(1);
  bold.allow_busy = true;
  Lease second(wanted(1));
  EXPECT_FALSE(second.try_take());
  EXPECT_THAT(second.waiting().text, HasSubstr("1 in use outside molrun"));
  EXPECT_TRUE(Lease(bold).try_take());
}

TEST_F(Leasing, TheFolderIsMadeOpenToAllWhateverTheUmask) {
  const mode_t before = ::umask(077);
  Lease lease(wanted(1));
  EXPECT_TRUE(lease.try_take());
  ::umask(before);
  EXPECT_EQ(fs::status(path() / "leases").permissions(), fs::perms::all | fs::perms::sticky_bit);
  EXPECT_EQ(fs::directory_iterator(path() / "leases")->status().permissions(), fs::perms{0644});
}

TEST_F(Leasing, WhatOthersPutInTheFolderIsNeitherFollowedNorRemoved) {
  // It reads as a claim of this user's from before a restart, which molrun would tidy away.
  const std::string stale =
      R"({"boot_id": "earlier", "host": ")" + host_name() + R"(", "mark": "m", "holds": ["renderD128"]})";
  const fs::path thesis = write("thesis", stale);
  write("leases/stale.claim", stale);
  backdate(write("leases/noise.claim", R"({"holds": 7)"));
  write("leases/folder.claim/file", "");
  write_link(path() / "leases/link.claim", thesis);
  ASSERT_EQ(::mkfifo((path() / "leases/pipe.claim").c_str(), 0666), 0);

  EXPECT_TRUE(Lease(wanted(2)).try_take());
  EXPECT_EQ(read_file(thesis), stale);
  EXPECT_FALSE(is_present(path() / "leases/stale.claim"));
  EXPECT_EQ(std::distance(fs::directory_iterator(path() / "leases"), {}), 4);
}

TEST_F(Leasing, TheFileOfAProcessThatDiedWhileClaimingIsRemoved) {
  ASSERT_EXIT(die_while_claiming(), testing::KilledBySignal(SIGXFSZ), "");
  const std::vector<fs::path> left = matching_paths(path() / "leases/*");
  ASSERT_EQ(left.size(), 1U);
  EXPECT_TRUE(Lease(wanted(2)).try_take());
  ASSERT_TRUE(is_present(left[0])) << "it is so new that its writer may be about to lock it";
  backdate(left[0]);
  EXPECT_TRUE(Lease(wanted(2)).try_take());
  EXPECT_TRUE(fs::is_empty(path() / "leases"));
}

TEST_F(Leasing, AHalfWrittenClaimIsRemovedOnlyOnceItsWriterIsGone) {
  const fs::path half = write("leases/0123456789abcdef.claim", R"({"format": 1, "boot)");
  backdate(half);
  {
    const File writer(half, O_WRONLY);
    struct flock lock {};
    lock.l_type = F_WRLCK;
    ASSERT_EQ(::fcntl(writer.descriptor(), F_OFD_SETLK, &lock), 0);
    EXPECT_TRUE(Lease(wanted(1)).try_take());
    EXPECT_TRUE(is_present(half));
  }
  EXPECT_TRUE(Lease(wanted(1)).try_take());
  EXPECT_FALSE(is_present(half));
}

TEST_F(Leasing, AFolderThatIsALinkIsRefused) {
  make_folders(path() / "private");
  write_link(path() / "leases", path() / "private");
  EXPECT_THAT(complaint_of([&] { Lease(wanted(1)).try_take(); }), HasSubstr("it is a link"));
  EXPECT_TRUE(fs::is_empty(path() / "private"));
}

}  // namespace
}  // namespace molrun
