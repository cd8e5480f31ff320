// Runs that Slurm, or a person, ends early. The cluster keeps no accounts.
#include "system/cluster_fixture.hpp"

namespace molrun {
namespace {

using SlurmEndings = OnCluster;

TEST_F(SlurmEndings, CancelWorksFromAnotherLoginOnceTheFirstHasGone) {
  Process process = start_long_run();
  process.signal(SIGHUP);
  process.wait();
  EXPECT_EQ(status().status, Status::running);
  EXPECT_TRUE(exits(0, molrun({"cancel", "out"})));
  EXPECT_EQ(queue(), "");
  EXPECT_EQ(read("out/checkpoint"), "saved\n");
  expect_ending(Status::cancelled, "signal");
  EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
}

TEST_F(SlurmEndings, APendingRunCanBeCancelledAlsoWithScancel) {
  recipe("steps: [{name: a, run: ['true']}]");
  Process process = start(run_args({"--sbatch-arg=--hold"}));
  ASSERT_TRUE(eventually(
      [&] { return contains(read("background.log"), "you have put it on hold") || process.poll(); }));
  output_of({"scancel", status().jobs.at(0).id});
  EXPECT_EQ(process.wait(), 143);
  expect_ending(Status::cancelled, "signal");
}

TEST_F(SlurmEndings, ATimeOutIsToldAndTheStepIsNotTakenForDone) {
  Process process = start_long_run({"--time", "1"});
  EXPECT_EQ(process.wait(), 1);
  expect_ending(Status::failed, "timeout");
  EXPECT_EQ(read("out/checkpoint"), "saved\n");
  EXPECT_THAT(step_statuses(), Not(HasSubstr("succeeded")));
  EXPECT_THAT(read("background.log"), HasSubstr("--time 4h"));
}

TEST_F(SlurmEndings, TheWarningBeforeTheTimeLimitStopsTheStepsGently) {
  Process process = start_long_run({"--time", "1h"});
  output_of({"scancel", "--batch", "--signal=USR1", status().jobs.at(0).id});
  EXPECT_EQ(process.wait(), 1);
  expect_ending(Status::failed, "timeout");
  EXPECT_EQ(read("out/checkpoint"), "saved\n");
}

TEST_F(SlurmEndings, AStepWithACheckpointIsQueuedAgainUntilItGetsNoFurther) {
  recipe(R"(gpus: 1
steps:
  - {name: long, gpus: 0, checkpoint: saved, run: [sh, -c, 'echo >> tries; case $(wc -l < tries) in 1) echo 1 > saved; kill -SEGV $$;; 2) echo 2 > saved;; 4) exit;; esac; touch started; sleep 600']}
  - {name: next, run: ["true"]})");
  Process process = start(run_args({"--time", "1h"}));
  for (int warning = 0; warning < 2; ++warning) {
    ASSERT_TRUE(wait_for_file(process, "out/started"));
    fs::remove(path() / "out/started");
    output_of({"scancel", "--batch", "--signal=USR1", status().jobs.at(0).id});
  }
  EXPECT_EQ(process.wait(), 1);
  expect_ending(Status::failed, "timeout");
  EXPECT_EQ(status().jobs.at(0).requeues, 2) << "after the crash, and after the first warning";
  EXPECT_THAT(read("background.log"), HasSubstr("made no progress"));
  EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
}

TEST_F(SlurmEndings, PreemptionIsTold) {
  Process process = start_long_run();
  output_of({"srun", "--partition=urgent", "--nodes=2", "--exclusive", "true"});
  EXPECT_EQ(process.wait(), 1);
  expect_ending(Status::interrupted, "preempted");
}

TEST_F(SlurmEndings, AFailedNodeIsToldThoughItSaysNothing) {
  Process process = start_long_run({"--sbatch-arg=--nodelist=n1"});
  const int molrun = status().process.pid;
  const int supervisor = child_of(molrun);
  const std::vector<int> pids{molrun, supervisor, child_of(supervisor)};
  for (const int pid : pids) ::kill(pid, SIGSTOP);
  output_of({"scontrol", "update", "nodename=n1", "state=down", "reason=test"});
  for (const int pid : pids) ::kill(pid, SIGKILL);
  EXPECT_EQ(process.wait(), 1);
  expect_ending(Status::interrupted, "node_failure");
}

TEST_F(SlurmEndings, AFailedDependencyIsTold) {
  recipe("steps: [{name: a, run: ['true']}]");
  const std::string other =
      output_of({"sbatch", "--parsable", "--output=/dev/null", "--wrap=sleep 2; false"});
  EXPECT_TRUE(exits(1, run({"--sbatch-arg=--dependency=afterok:" + other})));
  expect_ending(Status::failed, "dependency");
  EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
}

TEST_F(SlurmEndings, AControllerThatRestartsFailsNoRun) {
  Process process = start_long_run();
  output_of({"cluster-control", "stop", "controller"});
  EXPECT_THAT(molrun({"status", "out"}).out,
              AllOf(HasSubstr("r: running"), HasSubstr("controller does not answer")));
  write("out/go", "");
  ASSERT_TRUE(eventually([&] { return is_present(path() / "out/state/steps/long/1/result.json"); }));
  output_of({"cluster-control", "start", "controller"});
  EXPECT_EQ(process.wait(), 0) << read("background.log");
  EXPECT_EQ(words(output_of({"squeue", "--noheader", "--states=all", "--format=%i"})).size(), 2);
}

// A frozen controller takes the job when it wakes, long after sbatch has given up.
TEST_F(SlurmEndings, ASubmissionWhoseAnswerIsLostIsNotRepeated) {
  recipe("steps: [{name: a, run: [sh, -c, 'echo ran >> count']}]");
  const fs::path sbatch = write("bin/sbatch", R"(#!/bin/sh
PATH=${PATH#*:}
[ "$1" = --parsable ] || exec sbatch "$@"
kill -STOP $(cat $CLUSTER/controller.pid); sbatch "$@"; code=$?; kill -CONT $(cat $CLUSTER/controller.pid); exit $code)");
  fs::permissions(sbatch, fs::perms::owner_all);
  env["PATH"] = sbatch.parent_path().string() + ":" + env["PATH"];
  const Output output = run();
  EXPECT_TRUE(exits(0, output));
  EXPECT_THAT(output.err, HasSubstr("controller does not answer"));
  EXPECT_EQ(words(output_of({"squeue", "--noheader", "--states=all", "--format=%i"})).size(), 1);
  EXPECT_EQ(read("out/count"), "ran\n");
}

}  // namespace
}  // namespace molrun
