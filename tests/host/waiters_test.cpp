// What a long queue for a lease costs, and how soon it moves. Time is simulated, and the kernel counts the
// files that are opened.
#include <fmt/core.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <list>

#include "helpers/machines.hpp"
#include "helpers/testing.hpp"
#include "host/leases/lease.hpp"
#include "support/hash.hpp"

namespace molrun {
namespace {

// One GPU, which is held, and a queue for it.
class LeaseWaiters : public testing::Test, public Scratch {
 protected:
  struct Waiter {
    std::unique_ptr<Lease> lease;
    Lease::TimePoint wakes;
    int number = 0;
  };

  static constexpr Milliseconds second{1000};

  void SetUp() override {
    add_gpu(path(), 0);
    holder = new_lease(0);
    ASSERT_TRUE(holder->try_take());
    ASSERT_GE(::inotify_add_watch(events_.descriptor(), (path() / "leases").c_str(), IN_OPEN), 0);
  }

  void add_waiters(int count) {
    for (int number = 1; number <= count; ++number) {
      std::unique_ptr<Lease> lease = new_lease(number);
      ASSERT_FALSE(lease->try_take());
      const auto wakes = now_ + lease->retry_delay();
      waiters.push_back({std::move(lease), wakes, number});
      count_opened();
    }
    opened = 0;
  }

  // Each waiter sleeps for its retry_delay(), as molrun does.
  void pass(Milliseconds time) {
    const auto end = now_ + time;
    while (!waiters.empty()) {
      const auto waiter = std::ranges::min_element(waiters, {}, &Waiter::wakes);
      if (waiter->wakes > end) break;
      now_ = waiter->wakes;
      const Waiting before = waiter->lease->waiting();
      if (waiter->lease->try_take()) {
        EXPECT_FALSE(holder) << "two hold the one GPU";
        holder = std::move(waiter->lease);
        served.push_back(waiter->number);
        waiters.erase(waiter);
      } else {
        waiter->wakes = now_ + waiter->lease->retry_delay();
        if (waiter->lease->waiting() != before) ++changes;
      }
      count_opened();
    }
    now_ = end;
  }

  void count_opened() {
    std::array<char, 4096> bytes{};
    for (ssize_t size = 0; (size = ::read(events_.descriptor(), bytes.data(), bytes.size())) > 0;) {
      inotify_event event{};
      for (std::size_t at = 0; std::cmp_less(at, size); at += sizeof event + event.len) {
        std::memcpy(&event, &bytes.at(at), sizeof event);
        if (event.len > 0) ++opened;  // without a name, it is the folder itself
      }
    }
  }

  std::unique_ptr<Lease> holder;
  std::list<Waiter> waiters;
  std::vector<int> served;
  int opened = 0;   // claims
  int changes = 0;  // of what a waiter tells its user, for which a run's record is rewritten

 private:
  std::unique_ptr<Lease> new_lease(int number) {
    return std::make_unique<Lease>(LeaseRequest{.folder = path() / "leases",
                                                .root = path(),
                                                .run = fmt::format("{:03}", number),
                                                .mark = random_hex(16),
                                                .candidates = survey_gpus(path()).gpus,
                                                .gpus = 1},
                                   [this] { return now_; });
  }

  File events_{::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
  Lease::TimePoint now_;
};

TEST_F(LeaseWaiters, AnEarlyAttemptOpensNothing) {
  add_waiters(3);
  for (const Waiter& waiter : waiters) EXPECT_FALSE(waiter.lease->try_take());
  count_opened();
  EXPECT_EQ(opened, 0);
}

// If every waiter read every claim once a second, each would open 100 a second.
TEST_F(LeaseWaiters, EachOpensAFewClaimsASecondHoweverLongTheQueueIs) {
  add_waiters(100);
  pass(20 * second);
  EXPECT_GT(opened, 0);
  EXPECT_LT(opened / 100 / 20, 12);
  EXPECT_EQ(changes, 0);
}

TEST_F(LeaseWaiters, FewNoticeEachMoveOfTheQueueAndTheFirstNoticesAtOnce) {
  add_waiters(100);
  for (int move = 1; move <= 30; ++move) {
    holder.reset();
    pass(second / 4);
    ASSERT_EQ(std::ssize(served), move);
    EXPECT_EQ(served.back(), move);
    pass(second / 4);
  }
  EXPECT_LT(changes / 30, 10);
  EXPECT_LT(opened / 30, 10 * 100);
}

TEST_F(LeaseWaiters, TheLastMovesUpWhenAllBeforeItAreCancelled) {
  add_waiters(50);
  waiters.erase(waiters.begin(), std::prev(waiters.end()));
  holder.reset();
  pass(2 * second);
  EXPECT_THAT(served, ElementsAre(50));
}

TEST_F(LeaseWaiters, SuspendedWaitersArePassedOver) {
  add_waiters(50);
  std::list<Waiter> suspended;
  suspended.splice(suspended.end(), waiters, waiters.begin(), std::prev(waiters.end()));
  holder.reset();
  pass(2 * second);
  ASSERT_THAT(served, IsEmpty());
  for (const fs::path& file : fs::directory_iterator(path() / "leases")) {
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::minutes(1));
  }
  pass(2 * second);
  EXPECT_THAT(served, ElementsAre(50));
}

TEST_F(LeaseWaiters, AllReturnToTheQueueAfterTheFolderIsCleaned) {
  add_waiters(20);
  for (const fs::path& file : matching_paths(path() / "leases/*")) fs::remove(file);
  holder->keep();
  pass(2 * second);
  EXPECT_EQ(matching_paths(path() / "leases/*").size(), 21U);
}

}  // namespace
}  // namespace molrun
