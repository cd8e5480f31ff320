// Which points of a sweep a resume runs again, on this machine and on Slurm.
#include "system/fixture.hpp"

namespace molrun {
namespace {

class ResumedSweep : public SystemTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "slurm") use_cluster();
    if (cannot_go_on()) return;
    write("common.txt", "old ");
    write("a.txt", "a");
    write("b.txt", "b");
    recipe(R"(params: {common: {type: file}, own: {type: file}}
steps:
  - name: s
    cpus: all  # so that one point runs at a time
    run: [sh, -c, 'echo ran >> count; [ ! -e hold ] || { touch held; sleep 600; }; cat "$0" "$1" > both', "{{common}}", "{{own}}"]
    outputs: [both])");
    Strings options{"--common", "common.txt", "--sweep", "own=a.txt,b.txt", "--site", GetParam()};
    if (GetParam() == "slurm") {
      append(options, {"--sbatch-arg=--nodelist=n1", "--exclusive"});  // one at a time
    }
    ASSERT_TRUE(exits(0, run(options)));
  }

  std::string results() { return read("out/points/0/both") + ", " + read("out/points/1/both"); }
};
INSTANTIATE_TEST_SUITE_P(On, ResumedSweep, testing::Values("local", "slurm"),
                         [](const auto& test) { return test.param; });

TEST_P(ResumedSweep, RemembersAnEditedInputThroughAnInterruption) {
  write("common.txt", "new ");
  write("out/points/0/hold", "");
  Process process = start({"resume", "out"});
  ASSERT_TRUE(wait_for_file(process, "out/points/0/held"));
  ASSERT_TRUE(exits(0, molrun({"cancel", "out"})));
  process.wait();
  EXPECT_NE(status().points.at(1).status, Status::succeeded);
  fs::remove(path() / "out/points/0/hold");
  ASSERT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_EQ(results(), "new a, new b");
}

TEST_P(ResumedSweep, RedoesOnlyThePointWhoseInputChangedOrWhoseResultIsGone) {
  write("b.txt", "B");
  ASSERT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_EQ(results(), "old a, old B");
  for (const char* lost : {"out/points/1/both", "out/points/1"}) {
    remove_tree(path() / lost);
    ASSERT_TRUE(exits(0, molrun({"resume", "out"})));
    EXPECT_EQ(results(), "old a, old B") << lost;
  }
  EXPECT_EQ(read("out/points/0/count"), "ran\n");
}

}  // namespace
}  // namespace molrun
