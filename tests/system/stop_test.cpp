// Stopping a run, politely and otherwise.
#include "system/fixture.hpp"

namespace molrun {
namespace {

class Stopping : public InEachRuntime {
 protected:
  // The program takes a while over its checkpoint, and runs under a shell that dies at once.
  Process start_long_run() {
    write("simulate.sh", R"(
      [ -e checkpoint ] && exit 0
      trap 'sleep 0.5; echo saved >> checkpoint; exit 0' TERM
      touch started
      sleep 600)");
    recipe(R"(files: [simulate.sh]
steps:
  - {name: first, run: [sh, -c, 'echo ran >> count']}
  - {name: long, run: [sh, -c, 'sh "$0"; true', "{{recipe.dir}}/simulate.sh"]}
  - {name: last, run: ["true"]})");
    Process process = start(run_args());
    EXPECT_TRUE(wait_for_file(process, "out/started"));
    return process;
  }

  void expect_clean_stop() {
    EXPECT_EQ(read("out/checkpoint"), "saved\n");
    EXPECT_THAT(leftovers(), IsEmpty());
  }

  void expect_resume_finishes() {
    EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
    EXPECT_EQ(step_statuses(), "first:succeeded long:succeeded last:succeeded");
    EXPECT_EQ(read("out/count"), "ran\n");
    EXPECT_THAT(leftovers(), IsEmpty());
  }
};
IN_EACH_RUNTIME(Stopping);

TEST_P(Stopping, CtrlCGivesTimeToCheckpoint) {
  Process process = start_long_run();
  process.signal_group(SIGINT);
  EXPECT_EQ(process.wait(), 130);
  expect_clean_stop();
  EXPECT_EQ(status().status, Status::cancelled);
  EXPECT_EQ(step_statuses(), "first:succeeded long:cancelled last:skipped");
  expect_resume_finishes();
}

// The shell sends one hang-up, and the kernel another.
TEST_P(Stopping, AClosedTerminalGivesTimeToCheckpoint) {
  Process process = start_long_run();
  eventually([&] {
    process.signal(SIGHUP);
    return process.poll().has_value();
  });
  expect_clean_stop();
  EXPECT_EQ(step_statuses(), "first:succeeded long:interrupted last:skipped");
}

TEST_P(Stopping, ADetachedRunOutlivesItsTerminalAndCanBeCancelled) {
  NEED(is_installed("script"), "script");
  recipe(
      R"(steps: [{name: a, run: [sh, -c, 'until [ -e go ]; do sleep 0.02; done; touch went; sleep 600']}])");
  const std::string line = shell_line({launcher}) + " " + shell_line({run_args({"--detach"})});
  EXPECT_THAT(capture(command({"script", "--quiet", "--command", line + "; kill -HUP 0", "/dev/null"})).out,
              HasSubstr("molrun logs --follow"));
  write("out/go", "");
  EXPECT_TRUE(eventually([&] { return is_present(path() / "out/went") || !is_live(status().status); }));
  EXPECT_EQ(status().status, Status::running);
  EXPECT_TRUE(exits(0, molrun({"cancel", "out"})));
  EXPECT_THAT(leftovers(), IsEmpty());
  EXPECT_THAT(read("out/logs/_molrun.log"), HasSubstr("[1/1] a"));
}

TEST_P(Stopping, ANewRunWaitsForTheDeletedOneThatWasInItsPlace) {
  Process process = start_long_run();
  process.signal(SIGKILL);
  process.wait();
  fs::rename(path() / "out", path() / "bin");
  recipe("steps: [{name: long, run: [sleep, 0.7]}]");
  EXPECT_TRUE(exits(0, run()));
  EXPECT_EQ(read("bin/checkpoint"), "saved\n");
  EXPECT_EQ(step_statuses(), "long:succeeded");
}

TEST_P(Stopping, ExecKillsAStubbornCommandAtTheSecondRequest) {
  Process process = start({"exec", "debian", "--runtime", runtime, "--", "sh", "-c",
                           R"(trap "" TERM; printf $MOLRUN_STEP > draft; mv draft mark; sleep 6000)"});
  ASSERT_TRUE(wait_for_file(process, "mark"));
  eventually([&] {
    process.signal(SIGTERM);
    return process.poll().has_value();
  });
  EXPECT_EQ(process.wait(), 137);
  EXPECT_THAT(marked_processes("MOLRUN_STEP", read("mark")), IsEmpty());
}

TEST_P(Stopping, CancelReturnsOnceAllHasStopped) {
  Process process = start_long_run();
  EXPECT_EQ(step_statuses(), "first:succeeded long:running last:queued");
  EXPECT_THAT(molrun({"resume", "out"}).err, HasSubstr("still running"));
  EXPECT_TRUE(exits(0, molrun({"cancel", "last"})));
  expect_clean_stop();
  EXPECT_EQ(process.wait(), 143);
  EXPECT_EQ(status().status, Status::cancelled);
}

TEST_P(Stopping, AfterKillNineTheSupervisorCleansUp) {
  Process process = start_long_run();
  process.signal_group(SIGKILL);
  process.wait();
  EXPECT_EQ(status().status, Status::interrupted);
  ASSERT_TRUE(eventually([&] { return is_present(path() / "out/report.html"); }));
  expect_clean_stop();
  EXPECT_EQ(decode_file<Record>(path() / "out/run.json").value().status, Status::interrupted);
  expect_resume_finishes();
}

TEST_P(Stopping, ResumeRightAfterKillNineWaitsForTheCheckpoint) {
  Process process = start_long_run();
  process.signal(SIGKILL);
  process.wait();
  expect_resume_finishes();
  EXPECT_EQ(read("out/checkpoint"), "saved\n");
}

TEST_P(Stopping, ResumeCleansUpWhenTheSupervisorDiedToo) {
  if (runtime == "pyxis") GTEST_SKIP() << "Slurm itself kills the tasks of an srun that has died";
  Process process = start_long_run();
  const int supervisor = child_of(process.pid());
  const int client = child_of(supervisor);
  for (const int signal : {SIGSTOP, SIGKILL}) {
    for (const int pid : {process.pid(), supervisor, client}) ::kill(pid, signal);
  }
  process.wait();
  EXPECT_THAT(leftovers(), Not(IsEmpty()));
  expect_resume_finishes();
}

TEST_P(Stopping, AKilledClientLeavesNothingRunning) {
  if (runtime == "pyxis") GTEST_SKIP() << "Slurm itself kills the tasks of an srun that has died";
  Process process = start_long_run();
  ::kill(child_of(child_of(process.pid())), SIGKILL);
  EXPECT_EQ(process.wait(), 1);
  expect_clean_stop();
}

TEST_P(Stopping, AKilledSupervisorLeavesNothingRunning) {
  Process process = start_long_run();
  ::kill(child_of(process.pid()), SIGKILL);
  EXPECT_EQ(process.wait(), 1);
  EXPECT_THAT(leftovers(), IsEmpty());
}

TEST_P(Stopping, AStubbornStepIsKilledAfterItsGrace) {
  recipe(R"(steps: [{name: a, grace: 0.3, run: [sh, -c, 'trap "" TERM; touch started; sleep 6000']}])");
  Process process = start(run_args());
  ASSERT_TRUE(wait_for_file(process, "out/started"));
  process.signal(SIGTERM);
  EXPECT_EQ(process.wait(), 143);
  EXPECT_THAT(leftovers(), IsEmpty());
}

TEST_P(Stopping, ASecondCtrlCDoesNotWaitForTheGrace) {
  recipe(
      R"(steps: [{name: a, grace: 6000, run: [sh, -c, 'trap "touch asked" TERM; touch started; while :; do sleep 1; done']}])");
  Process process = start(run_args());
  ASSERT_TRUE(wait_for_file(process, "out/started"));
  process.signal(SIGINT);
  ASSERT_TRUE(wait_for_file(process, "out/asked"));
  eventually([&] {
    process.signal(SIGINT);  // the first few count as echoes
    return process.poll().has_value();
  });
  EXPECT_EQ(process.wait(), 130);
  EXPECT_THAT(leftovers(), IsEmpty());
}

TEST_P(Stopping, ASignalWhileTheStepIsStartingStillStopsIt) {
  recipe("steps: [{name: a, grace: 6000, run: [sleep, 6000]}]");
  Process process = start(run_args());
  ASSERT_TRUE(wait_for_file(process, "out/logs/a.log"));
  process.signal(SIGTERM);
  EXPECT_EQ(process.wait(), 143);
  EXPECT_EQ(step_statuses(), "a:cancelled");
  EXPECT_THAT(leftovers(), IsEmpty());
}

}  // namespace
}  // namespace molrun
