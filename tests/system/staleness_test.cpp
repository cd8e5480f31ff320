// No result may rest on files that are out of date, and none that is sound may be thrown away.
#include "system/fixture.hpp"

namespace molrun {
namespace {

using Staleness = SystemTest;

TEST_F(Staleness, AnEditedDefaultOrCpuCountCounts) {
  const std::string body = "params: {n: {default: 1}}\nsteps: [{name: a, cpus: 1, run: [echo, '{{n}}']}]";
  recipe(body);
  ASSERT_TRUE(exits(0, run()));
  recipe(replace_all(body, "default: 1", "default: 2"));
  EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_EQ(read("out/logs/a.log"), "2\n");
  recipe("steps: [{name: a, cpus: all, run: [echo, 2]}]");
  EXPECT_THAT(molrun({"resume", "out"}).err, HasSubstr("its definition has changed"));
}

TEST_F(Staleness, NoVersionOfAnOutputIsLostOrTakenForAnother) {
  const auto redo = [&](const std::string& step) {
    recipe("steps: [{" + step + "}]");
    return is_present(path() / "out") ? molrun({"resume", "out"}) : run();
  };
  ASSERT_TRUE(exits(0, redo("name: a, run: [sh, -c, 'echo 1 > x']")));
  ASSERT_TRUE(exits(0, redo("name: a, run: [sh, -c, 'echo 2 > x'], outputs: [x]")));
  ASSERT_TRUE(exits(0, redo("name: b, run: [sh, -c, 'echo 3 > x'], outputs: [x]")));
  ASSERT_TRUE(exits(0, redo("name: a, run: [sh, -c, 'echo 2 > x'], outputs: [x]")));
  EXPECT_EQ(read("out/x"), "2\n");
  EXPECT_EQ(read("out/previous/1/x") + read("out/previous/2/x") + read("out/previous/3/x"), "1\n2\n3\n");
  ASSERT_TRUE(exits(0, redo("name: a, run: [touch, x/y], outputs: [x/y]")));
  EXPECT_TRUE(exits(1, redo("name: a, run: ['true'], outputs: [x/y]")));
  EXPECT_TRUE(is_present(path() / "out/previous/5/x/y"));
}

TEST_F(Staleness, AFileThatAnEarlierStepHasJustMadeStaysForItsEditor) {
  recipe(R"(params: {f: {type: file}}
steps:
  - {name: a, run: [sh, -c, 'cat "$0" > top', "{{f}}"]}
  - {name: b, run: [sh, -c, 'printf +water >> top'], outputs: [top]})");
  ASSERT_TRUE(exits(0, run({"--f", write("in", "one")})));
  write("in", "two");
  EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_EQ(read("out/top"), "two+water");
}

TEST_F(Staleness, AnEditAfterACrashOfTheMachineCounts) {
  recipe(R"(steps:
  - {name: a, run: [sh, -c, 'printf 1 > x'], outputs: [x]}
  - {name: b, run: [cat, x]}
  - {name: c, run: [sleep, 0.05]})");
  write("fixed", "2");
  ASSERT_TRUE(exits(0, run()));
  for (const char* file : {"exit.json", "result.json"}) fs::remove(path() / "out/state/steps/c/1" / file);
  fs::rename(path() / "fixed", path() / "out/x");
  EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_EQ(read("out/logs/b.log"), "2");
}

TEST_F(Staleness, ADatasetChangesWithItsLinksButNotWithTheRunsPlace) {
  recipe("params: {d: {type: directory}}\nsteps: [{name: a, run: [cat, '{{d}}/current/f']}]");
  for (const char* version : {"1", "2"}) write(fs::path("out-data") / version / "f", version);
  write_link(path() / "out-data/current", "1");
  ASSERT_TRUE(exits(0, run({"--d", "out-data"})));
  fs::rename(path() / "out", path() / "moved");
  EXPECT_THAT(molrun({"resume", "moved"}).err, HasSubstr("skipped"));
  write_link(path() / "out-data/current", "2");
  EXPECT_TRUE(exits(0, molrun({"resume", "moved"})));
  EXPECT_EQ(read("moved/logs/a.log"), "2");
}

TEST_F(Staleness, AFailureDoesNotHideAnIndependentStepThatIsDone) {
  const std::string body =
      "steps: [{name: a, cpus: all, run: ['true']}, {name: b, cpus: all, needs: [], run: [ls]}]";
  recipe(body);
  ASSERT_TRUE(exits(0, run()));
  recipe(replace_all(body, "true", "false"));
  EXPECT_TRUE(exits(1, molrun({"resume", "out"})));
  EXPECT_EQ(step_statuses(), "a:failed b:succeeded");
}

// As gmx solvate and genion do with the topology.
TEST_F(Staleness, AStepsOwnEditOfAnEarlierOutputIsNoChange) {
  recipe(R"(steps:
  - {name: a, run: [sh, -c, 'echo protein > top'], outputs: [top]}
  - {name: b, run: [sh, -c, 'echo water >> top']}
  - {name: c, run: [sh, -c, 'grep ions top || { echo ions >> top; touch started; sleep 600; }']})");
  Process process = start(run_args());
  ASSERT_TRUE(wait_for_file(process, "out/started"));
  process.signal(SIGKILL);
  process.wait();
  for (int resumes = 0; resumes < 2; ++resumes) EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_EQ(read("out/top"), "protein\nwater\nions\n");
}

TEST_F(Staleness, AMetricIsNeverReadFromAnOutdatedFile) {
  recipe(R"(params: {f: {type: file}}
steps: [{name: a, run: [sh, -c, '[ ! -s "$0" ] || cp "$0" result', "{{f}}"], metrics: {e: {pattern: '(.+)', file: result}}}])");
  ASSERT_TRUE(exits(0, run({"--f", write("in", "5")})));
  write("in", "");
  const Output output = molrun({"resume", "out"});
  EXPECT_TRUE(exits(1, output));
  EXPECT_THAT(output.err,
              AllOf(HasSubstr("again, since input f has changed"), HasSubstr("did not write result")));
}

TEST_F(Staleness, AFailedStepDoesNotResumeFromOutdatedWork) {
  recipe(R"(steps:
  - {name: a, run: [sh, -c, 'echo old > in'], outputs: [in]}
  - {name: b, run: [sh, -c, '[ -e half ] || cp in half; ls go'], outputs: [half]})");
  ASSERT_TRUE(exits(1, run()));
  write("out/in", "new");
  write("out/go", "");
  EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_EQ(read("out/half"), "new");
}

// The file system says of each extent whether it is still only in memory.
TEST_F(Staleness, AStepIsDoneOnlyOnceItsOutputsAreOnTheDisk) {
  recipe(
      "steps: [{name: a, run: [sh, -c, 'mkdir -p all; seq 9999 | tee one all/two > undeclared'], outputs: "
      "[one, all]}]");
  ASSERT_TRUE(exits(0, run()));
  const auto is_in_memory = [&](const std::string& file) {
    return contains(capture(command({"filefrag", "-v", "out/" + file})).out, "delalloc");
  };
  if (!is_installed("filefrag") || !is_in_memory("undeclared")) {
    GTEST_SKIP() << "this file system does not tell";
  }
  EXPECT_FALSE(is_in_memory("one"));
  EXPECT_FALSE(is_in_memory("all/two"));
}

TEST_F(Staleness, AClockThatWasSetBackGivesNoNegativeDuration) {
  recipe("steps: [{name: a, run: [sleep, 0.2]}]");
  ASSERT_TRUE(exits(0, run()));
  ASSERT_TRUE(
      exits(0, capture(command({"sed", "-i", R"(s/"started": "20/"started": "29/)",
                                "out/state/sessions/1/session.json", "out/state/steps/a/1/start.json"}))));
  EXPECT_EQ(status().seconds, 0);
  EXPECT_GE(status().steps.at(0).seconds, 0.2);
}

}  // namespace
}  // namespace molrun
