#include "host/leases/queue.hpp"

#include <fmt/core.h>

#include "helpers/machines.hpp"
#include "helpers/testing.hpp"
#include "host/leases/placement.hpp"

namespace molrun {
namespace {

// A machine with the GPUs a to d.
class LeaseQueue : public testing::Test {
 protected:
  void hold(unsigned uid, const Units& units) {
    claims.push_back({.holds = units, .file = tick(), .uid = uid});
  }

  Claim wait(unsigned uid, int gpus) {
    const std::string now = tick();
    Claim claim{.since = now, .wants = {{"GPU", {"a", "b", "c", "d"}, gpus}}, .file = now, .uid = uid};
    if (position_in_queue(claim, claims, {}).is_users_first) claim.first_since = now;
    return claims.emplace_back(claim);
  }

  std::vector<Claim> claims;

 private:
  std::string tick() { return fmt::format("{:03}", ++clock_); }

  int clock_ = 0;
};

TEST_F(LeaseQueue, TwentyRunsOfOneUserDoNotStarveAnothersOne) {
  hold(1, {"a", "b", "c", "d"});
  for (int run = 0; run < 20; ++run) wait(1, 1);
  const Claim late = wait(2, 1);
  EXPECT_EQ(position_in_queue(late, claims, {}).place, 1);
  claims.erase(claims.begin());  // with nothing held, the first of the twenty has waited longer
  EXPECT_EQ(position_in_queue(late, claims, {}).place, 2);
}

TEST_F(LeaseQueue, ALeaseOnSomethingElseOrOnALittleCostsNoTurn) {
  hold(1, {"core0", "core1", "a"});
  const Claim early = wait(1, 1);
  wait(2, 3);
  EXPECT_EQ(position_in_queue(early, claims, {}).place, 1);
}

TEST_F(LeaseQueue, ALargeRunKeepsWhatComesFree) {
  hold(1, {"a"});
  const Claim large = wait(2, 4);
  EXPECT_EQ(position_in_queue(wait(3, 1), claims, {}).taken.size(), 4);
  EXPECT_THAT(position_in_queue(large, claims, {}).taken, ElementsAre("a"));
}

TEST_F(LeaseQueue, ARunThatWaitsForAnOutsiderBlocksNobody) {
  wait(1, 4);
  EXPECT_THAT(position_in_queue(wait(2, 1), claims, {"d"}).taken, IsEmpty());
}

TEST_F(LeaseQueue, OnlyAClaimThatAsksForNoMoreIsSureToBeServedFirst) {
  hold(1, {"a", "b", "c", "d"});
  const Claim large = wait(2, 4);
  const Claim small = wait(3, 1);
  EXPECT_THAT(served_before(small, claims), IsEmpty()) << "the large one may have to wait for an outsider";
  const Claim last = wait(4, 2);
  EXPECT_THAT(served_before(last, claims), ElementsAre(testing::Field(&Claim::file, small.file)));
  EXPECT_THAT(served_before(large, claims), IsEmpty());
}

TEST_F(LeaseQueue, BothClaimsThatMayBeFirstOnceALeaseEndsKnowIt) {
  hold(1, {"a", "b", "c", "d"});
  const Claim early = wait(1, 1);
  const Claim late = wait(2, 1);
  ASSERT_EQ(position_in_queue(early, claims, {}).place, 2);
  EXPECT_THAT(served_before(early, claims), IsEmpty());
  EXPECT_THAT(served_before(late, claims), IsEmpty());
}

TEST_F(LeaseQueue, AUsersEarlierClaimCountsOnlyAgainstClaimsForTheSameUnits) {
  for (const Units& units : {Units{"a"}, Units{"a"}, Units{"b"}, Units{"a", "b"}, Units{"b"}}) {
    wait(1, 1);
    claims.back().wants[0].units = units;
    claims.back().first_since = claims.back().since;
  }
  Strings order;
  for (const Claim& claim : in_turn(claims)) order.push_back(claim.file);
  EXPECT_THAT(order, ElementsAre("001", "003", "002", "005", "004"));
}

TEST(Placement, KeepsToOneXgmiGroupAndBreaksUpTheSmallerOne) {
  NEED_SAMPLES();
  const Scratch root;
  unpack_capture("kfd-mi210", root.path());
  std::vector<Gpu> free = survey_gpus(root.path()).gpus;
  const std::string smaller = free.back().xgmi_group;
  free.pop_back();
  const auto in_group = testing::Field(&Gpu::xgmi_group, smaller);
  EXPECT_THAT(nearest_gpus(free, 2), ElementsAre(in_group, in_group));
  EXPECT_THAT(nearest_gpus(free, 4), AllOf(testing::SizeIs(4), testing::Each(Not(in_group))));
}

TEST(Placement, GivesWholeCoresOnTheGpusNode) {
  Scratch root;
  for (int cpu = 0; cpu < 8; ++cpu) {
    const fs::path folder = fmt::format("sys/devices/system/cpu/cpu{}", cpu);
    root.write(folder / "topology/thread_siblings_list", fmt::format("{},{}\n", cpu % 4, cpu % 4 + 4));
    root.write(folder / fmt::format("node{}/uevent", cpu % 4 / 2), "");
  }
  const std::vector<Core> cores = cores_of({0, 1, 2, 3, 4, 5, 6, 7}, root.path());
  ASSERT_EQ(cores_needed(cores, 3), 2);
  EXPECT_EQ(format_ranges(cpus_of(nearest_cores(cores, 2, {{.numa_node = 1}}), 3)), "2-3,6");
}

}  // namespace
}  // namespace molrun
