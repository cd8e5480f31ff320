// Runs on a cluster whose queue holds only four jobs, of all users together.
#include "system/cluster_fixture.hpp"

namespace molrun {
namespace {

class FullQueue : public OnCluster {
 protected:
  FullQueue() { conf = "MaxJobCount=4\nMinJobAge=2"; }

  // Returns the ids of the jobs, which never start.
  Strings occupy(int jobs) {
    Strings ids;
    while (std::ssize(ids) < jobs) {
      ids.push_back(output_of({"sbatch", "--parsable", "--hold", "--wrap=true"}));
    }
    return ids;
  }

  bool says(Process& process, const std::string& text) {
    eventually([&] { return contains(read("background.log"), text) || process.poll(); });
    return contains(read("background.log"), text);
  }
};

TEST_F(FullQueue, IsToldAndCtrlCLeavesNoPartOfTheRunInIt) {
  recipe("gpus: 1\nsteps: [{name: a, gpus: 0, run: [touch, ran]}, {name: b, run: ['true']}]");
  occupy(3);
  Process process = start(run_args());
  ASSERT_TRUE(says(process, "queue is full")) << read("background.log");
  process.signal(SIGINT);
  EXPECT_EQ(process.wait(), 130);
  EXPECT_EQ(split(queue(), '\n').size(), 3);
  EXPECT_EQ(status().status, Status::cancelled);
  EXPECT_FALSE(is_present(path() / "out/ran"));
}

TEST_F(FullQueue, ACancelledSweepSubmitsNoMore) {
  recipe("params: {n: {}}\nsteps: [{name: a, run: [sh, -c, 'touch started; sleep 600']}]");
  Process process = start(run_args({"--sweep", "n=1..9"}));
  ASSERT_TRUE(wait_for_file(process, "out/points/0/started"));
  EXPECT_TRUE(exits(0, molrun({"cancel", "out"})));
  EXPECT_EQ(process.wait(), 143);
  EXPECT_EQ(queue(), "");
  EXPECT_EQ(status().headline, "9 points: 9 cancelled");
}

}  // namespace
}  // namespace molrun
