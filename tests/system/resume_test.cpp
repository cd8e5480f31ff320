// What resume runs again, and what it leaves alone.
#include "execution/run_folder.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

// Each step notes in `trace` that it ran.
class Resume : public SystemTest {
 protected:
  void SetUp() override {
    write("a.txt", "a");
    write("b.txt", "b");
    recipe(steps);
    ASSERT_TRUE(exits(0, run({"a.txt", "b.txt"})));
  }

  std::string steps_run_by_resume(const std::string& folder = "out") {
    fs::remove(path() / folder / "trace");
    EXPECT_TRUE(exits(0, molrun({"resume", folder})));
    return join(words(read(folder + "/trace")), " ");
  }

  std::string steps = R"(params: {a: {type: file, positional: true}, b: {type: file, positional: true}}
steps:
  - {name: one, run: [sh, -c, 'echo one | tee -a trace; cat "$0" > one.out', "{{a}}"], outputs: [one.out]}
  - {name: two, run: [sh, -c, 'echo two | tee -a trace; cat one.out "$0" > two.out', "{{b}}"], outputs: [two.out]})";
};

TEST_F(Resume, SkipsAllWhenNothingHasChanged) {
  write("a.txt", "a");  // a new time stamp is no change
  EXPECT_EQ(steps_run_by_resume(), "");
  EXPECT_EQ(step_statuses(), "one:succeeded two:succeeded");
}

TEST_F(Resume, AChangedInputRedoesItsStepAndThoseAfterIt) {
  write("b.txt", "B");
  EXPECT_EQ(steps_run_by_resume(), "two");
  write("a.txt", "A");
  EXPECT_EQ(steps_run_by_resume(), "one two");
  EXPECT_EQ(read("out/two.out"), "AB");
}

TEST_F(Resume, KeepsWhatItReplaces) {
  write("b.txt", "B");
  steps_run_by_resume();
  EXPECT_EQ(read("out/previous/1/two.out"), "ab");
  EXPECT_EQ(read("out/previous/1/inputs/b/b.txt"), "b");
  EXPECT_EQ(read("out/previous/1/logs/two.log"), "two\n");
}

TEST_F(Resume, AnEditedRecipeRedoesOnlyTheEditedStep) {
  recipe(replace_all(steps, "cat one.out", "cat one.out one.out"));
  EXPECT_EQ(steps_run_by_resume(), "two");
}

TEST_F(Resume, ALostOutputIsMadeAgain) {
  fs::remove(path() / "out/two.out");
  EXPECT_EQ(steps_run_by_resume(), "two");
}

TEST_F(Resume, AnEditedOutputRedoesTheStepsThatNeedIt) {
  write("out/one.out", "edited ");
  EXPECT_EQ(steps_run_by_resume(), "two");
  EXPECT_EQ(read("out/two.out"), "edited b");
}

TEST_F(Resume, ARenamedStepOverwritesNothing) {
  recipe(replace_all(steps, "name: two", "name: second"));
  EXPECT_EQ(steps_run_by_resume(), "two");
  EXPECT_EQ(read("out/previous/1/two.out"), "ab");
}

TEST_F(Resume, OneThatFailsEarlyLeavesTheResultsOnRecord) {
  fs::remove_all(path() / "out/inputs/a");
  write("out/inputs/a", "a file where a folder must be");
  EXPECT_TRUE(exits(3, molrun({"resume", "out"})));
  EXPECT_EQ(step_statuses(), "one:succeeded two:succeeded");
}

TEST_F(Resume, ResultsStayCreditedToTheMachineThatMadeThem) {
  const Attempt attempt = RunFolder(path() / "out").attempt("two", 1);
  AttemptStart start = attempt.start();
  start.machine.host = "node-17";
  write(attempt.folder() / "start.json", encode(start));
  EXPECT_EQ(steps_run_by_resume(), "");
  EXPECT_EQ(status().machine.host, "node-17");
}

TEST_F(Resume, ACopyLeavesTheOriginalItsId) {
  fs::copy(path() / "out", path() / "copy", fs::copy_options::recursive);
  EXPECT_EQ(steps_run_by_resume("copy"), "");
  EXPECT_EQ(status(status().id).folder, path() / "out");
}

TEST_F(Resume, AMovedRunNeedsNothingFromWhereItWas) {
  fs::rename(path() / "out", path() / "moved");
  for (const char* file : {"a.txt", "b.txt", "r.yaml", "moved/two.out"}) fs::remove(path() / file);
  EXPECT_EQ(steps_run_by_resume("moved"), "two");
  EXPECT_EQ(read("moved/two.out"), "ab");
  EXPECT_EQ(status("last").folder, path() / "moved");
}

TEST_F(Resume, AStepThatEndedJustAsMolrunDiedIsNotLost) {
  fs::remove(path() / "out/state/steps/two/1/result.json");
  EXPECT_EQ(steps_run_by_resume(), "");
}

TEST_F(Resume, ManyAtOnceRunAStepOnce) {
  fs::remove(path() / "out/two.out");
  std::vector<Process> resumes;
  resumes.reserve(6);
  while (resumes.size() < 6) resumes.push_back(start({"resume", "out"}));
  for (Process& resume : resumes) EXPECT_THAT(resume.wait(), testing::AnyOf(0, 2));
  EXPECT_EQ(read("out/trace"), "one\ntwo\ntwo\n");
  EXPECT_EQ(status().status, Status::succeeded);
}

TEST_F(Resume, ARunOnAnotherHostIsTakenOverOnlyByForce) {
  Record record = status();
  record.status = Status::running;
  record.process = {.host = "node-17", .boot_id = "another", .pid = 1};
  write("out/state/sessions/1/session.json", encode(record));
  EXPECT_THAT(molrun({"resume", "out"}).err, HasSubstr("marked as running on node-17"));
  EXPECT_TRUE(exits(2, molrun({"cancel", "out"})));
  EXPECT_TRUE(exits(0, molrun({"resume", "out", "--force"})));
}

using Folders = SystemTest;

TEST_F(Folders, WhatAnEarlyKillLeftIsNoObstacle) {
  recipe("steps: [{name: a, run: ['true']}]");
  write("out/state/sessions/.molrun-draft-1/session.json", "{");
  write("out/.molrun-draft-2", "{");
  EXPECT_TRUE(exits(0, run()));
  EXPECT_FALSE(is_present(path() / "out/.molrun-draft-2"));
}

TEST_F(Folders, ALiveRunSurvivesBeingCopiedAndMoved) {
  recipe("steps: [{name: a, run: [sh, -c, 'echo >> count; until [ -e go ]; do sleep 0.02; done']}]");
  Process process = start(run_args());
  ASSERT_TRUE(wait_for_file(process, "out/count"));
  fs::copy(path() / "out", path() / "copy", fs::copy_options::recursive);
  EXPECT_TRUE(exits(0, molrun({"cancel", "copy"})));
  EXPECT_EQ(step_statuses(), "a:running");

  fs::rename(path() / "out", path() / "moved");
  write("moved/go", "");
  EXPECT_EQ(process.wait(), 1);
  EXPECT_THAT(read("background.log"), HasSubstr("was moved or deleted"));
  EXPECT_FALSE(is_present(path() / "out"));
  EXPECT_TRUE(exits(0, molrun({"resume", "moved"})));
  EXPECT_EQ(read("moved/count"), "\n");
}

}  // namespace
}  // namespace molrun
