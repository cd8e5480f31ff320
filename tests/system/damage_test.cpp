// Resuming a run whose files are damaged, or whose image has been built again.
#include "execution/run_folder.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

class DamagedRun : public SystemTest {};

TEST_F(DamagedRun, NoSingleFileOfStateBlocksItOrHasAFinishedStepRedone) {
  recipe(R"(steps:
  - {name: a, run: [sh, -c, 'echo >> a-ran; echo 1 | tee a'], outputs: [a], metrics: {one: '(\d)'}}
  - {name: b, run: [sh, -c, 'cat a ../go > b'], outputs: [b]})");
  ASSERT_TRUE(exits(1, run()));
  write("go", "");
  fs::rename(path() / "out", path() / "whole");
  int files = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(path() / "whole/state")) {
    if (!fs::is_regular_file(file)) continue;
    ++files;
    for (const std::string& content :
         {std::string(), read_file(file).substr(0, 40), std::string("[1]"), std::string("{}")}) {
      SCOPED_TRACE(file.string() + " " + content);
      remove_tree(path() / "out");
      fs::copy(path() / "whole", path() / "out", fs::copy_options::recursive);
      write_file(path() / "out" / file.lexically_relative(path() / "whole"), content);
      EXPECT_TRUE(exits(0, molrun({"status", "out"})));
      ASSERT_TRUE(exits(0, molrun({"resume", "out"})));
      EXPECT_EQ(read("out/a-ran") + read("out/b"), "\n1\n");
      EXPECT_EQ(number_in(status().metrics, "one"), 1);
    }
  }
  EXPECT_EQ(files, 7);
}

class CheckpointedRun : public InPodman {
 protected:
  void start_and_fail(const Strings& options = {}) {
    recipe(R"(steps:
  - {name: prepare, run: [sh, -c, 'echo >> prepared; touch system'], outputs: [system]}
  - {name: simulate, run: [sh, -c, 'echo >> state.cpt; test -e go'], checkpoint: state.cpt, outputs: [state.cpt]})");
    ASSERT_TRUE(exits(1, run(options)));
    write("out/go", "");
  }
};

TEST_F(CheckpointedRun, GoesOnInARebuiltImage) {
  const auto build = [&](const std::string& label) {
    write("home/containers/mine/image.yaml",
          "format: 1\nname: mine\nbase: debian\ncontainerfile: Containerfile");
    write("home/containers/mine/Containerfile", "ARG BASE\nFROM $BASE\nLABEL build=" + label);
  };
  build("1");
  start_and_fail({"--image", "mine"});
  const auto first = status().image.id;
  build("2");
  const Output resumed = molrun({"resume", "out"});
  ASSERT_TRUE(exits(0, resumed));
  EXPECT_NE(status().image.id, first);
  EXPECT_THAT(resumed.err, HasSubstr("is not the build that the run began in"));
  EXPECT_EQ(read("out/prepared") + "," + read("out/state.cpt"), "\n,\n\n");
}

TEST_F(CheckpointedRun, IsNotStartedAfreshForALostFileUnlessTheCheckpointIsRemoved) {
  start_and_fail();
  fs::remove(path() / "out/system");
  const Output refused = molrun({"resume", "out"});
  EXPECT_TRUE(exits(2, refused));
  EXPECT_THAT(refused.err, HasSubstr("would start step 'simulate' afresh"));
  EXPECT_EQ(read("out/state.cpt"), "\n");
  fs::remove(path() / "out/state.cpt");
  EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
}

// The record of a long run is saved only now and then.
TEST_F(DamagedRun, OneOfManyStepsThatWasKilledKnowsAllThatItDid) {
  std::string steps = "steps:\n";
  for (int step = 0; step < 120; ++step) {
    steps += fmt::format("  - {{name: s{0}, run: [touch, f{0}], outputs: [f{0}]}}\n", step);
  }
  recipe(steps + "  - {name: last, run: [sh, -c, 'touch started; [ -e go ] || sleep 600']}");
  Process process = start(run_args());
  ASSERT_TRUE(wait_for_file(process, "out/started"));
  process.signal(SIGKILL);
  process.wait();
  EXPECT_EQ(std::ranges::count(status().steps, Status::succeeded, &StepRecord::status), 120);
  ASSERT_TRUE(eventually([&] { return RunFolder(path() / "out").attempt("last", 1).exit().has_value(); }));
  write("out/go", "");
  ASSERT_TRUE(exits(0, molrun({"cancel", "out"})));
  EXPECT_EQ(status().outputs.size(), 120U);
  ASSERT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_EQ(std::ranges::count(status().steps, 1, &StepRecord::attempt), 120);
}

}  // namespace
}  // namespace molrun
