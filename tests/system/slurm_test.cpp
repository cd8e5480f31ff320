// Runs that Slurm sees to their end.
#include "support/json.hpp"
#include "system/cluster_fixture.hpp"

namespace molrun {
namespace {

using Slurm = OnCluster;

constexpr const char* three_parts = R"(gpus: 2
params: {file: {type: file, default: input}}
steps:
  - {name: before, gpus: 0, run: [sh, -c, 'echo ran >> count; echo "[$SLURM_GPUS_ON_NODE]"; cat "$0"', "{{file}}"]}
  - {name: compute, run: [sh, -c, 'echo $SLURM_GPUS_ON_NODE $ROCR_VISIBLE_DEVICES $OMP_NUM_THREADS; [ ! -e fail ]']}
  - {name: after, gpus: 0, run: [sh, -c, 'echo "[$SLURM_GPUS_ON_NODE]"']})";

TEST_F(Slurm, RunsABenchmarkInAContainerOnAac) {
  const Output output = molrun({"run", "gromacs-bench", "--site", "aac-mi355x", "--runtime", "podman",
                                "--steps", "200", "--constraint", "spx", "--out", "out"});
  ASSERT_TRUE(exits(0, output));
  EXPECT_THAT(output.err, AllOf(HasSubstr("submitted job"), HasSubstr("[6/6] mdrun-1")));
  const Record record = status();
  EXPECT_EQ(record.scheduler, "slurm");
  EXPECT_GT(to_number(record.metrics.at("ns_per_day")), 0);
  EXPECT_THAT(output_of({"scontrol", "show", "job", record.jobs.at(0).id}),
              AllOf(HasSubstr("Partition=256C8G1H_MI355X_Ubuntu22"), HasSubstr("Features=spx")));
  EXPECT_THAT(record.steps.back().argv, Contains("--mount=type=bind,src=/shared/apps,dst=/shared/apps,ro"));
}

TEST_F(Slurm, HoldsNoGpuDuringCpuWorkAndReadsInputsAsTheyWereSubmitted) {
  write("input", "as submitted");
  recipe(three_parts);
  ASSERT_TRUE(exits(0, run({"--detach", "--cpus", "1", "--sbatch-arg=--begin=now+2"})));
  EXPECT_EQ(status().status, Status::queued);
  EXPECT_THAT(molrun({"status", "out"}).out, HasSubstr("is pending"));
  write("input", "edited meanwhile");
  fs::remove(path() / "r.yaml");
  EXPECT_TRUE(exits(0, molrun({"logs", "out", "--follow"})));
  EXPECT_EQ(read("out/logs/before.log") + read("out/logs/compute.log") + read("out/logs/after.log"),
            "[]\nas submitted2 0,1 1\n[]\n");
  EXPECT_EQ(status().jobs.size(), 3);
  EXPECT_EQ(step_statuses(), "before:succeeded compute:succeeded after:succeeded");
}

TEST_F(Slurm, AFailedJobLeavesNothingPendingAndResumeSubmitsOnlyWhatRemains) {
  write("input", "");
  recipe(replace_all(three_parts, "[ ! -e fail ]", "[ -e mended ]"));
  const Output output = run();
  EXPECT_TRUE(exits(1, output));
  EXPECT_THAT(output.err, HasSubstr("step 'compute' failed"));
  expect_ending(Status::failed, "step_failed");
  EXPECT_EQ(status().jobs.at(2).reason, "DependencyNeverSatisfied");

  write("out/mended", "");
  EXPECT_TRUE(exits(0, molrun({"resume", "out", "--time", "20m"})));
  EXPECT_EQ(read("out/count"), "ran\n");
  EXPECT_EQ(status().jobs.size(), 2);
  EXPECT_THAT(output_of({"scontrol", "show", "job", status().jobs.at(0).id}),
              HasSubstr("TimeLimit=00:20:00"));
  EXPECT_THAT(molrun({"resume", "out"}).err, HasSubstr("nothing to submit"));
  EXPECT_EQ(step_statuses(), "before:succeeded compute:succeeded after:succeeded");
}

TEST_F(Slurm, ZenithGetsOneJobWithItsAccountModulesAndStorage) {
  write("input", "");
  recipe(std::string(three_parts) + "\n  - {name: caches, run: [printenv, HF_HOME, LOADEDMODULES]}");
  env["MOLRUN_SITE"] = "zenith";
  EXPECT_THAT(run().err, HasSubstr("--account NAME-ZENITH-GPU"));
  env["MOLRUN_HOME"] = "";
  env["HOME"] = path();
  env["SBATCH_ACCOUNT"] = "another";
  env["SBATCH_WAIT"] = "1";
  ASSERT_TRUE(exits(0, molrun({"run", "r.yaml", "--runtime", "host", "--account", "LAB-ZENITH-GPU"})));
  const Record record = status("last");
  EXPECT_THAT(record.folder.string(), testing::StartsWith("/rds/user/root/hpc-work/molrun/runs/"));
  ASSERT_EQ(record.jobs.size(), 1);
  EXPECT_THAT(output_of({"scontrol", "show", "job", record.jobs[0].id}),
              AllOf(HasSubstr("Account=lab-zenith-gpu"), HasSubstr("NumCPUs=32")));
  EXPECT_EQ(molrun({"logs", "last", "caches"}).out,
            "/rds/user/root/hpc-work/molrun/cache/huggingface\nrhel9/default-amdgpu-zenith\n");
  EXPECT_THAT(molrun({"logs", "last", "compute"}).out, Not(testing::EndsWith(" 1\n")))
      << "the module's thread count";
}

TEST_F(Slurm, APersonCanEditThePlansScriptAndSubmitIt) {
  write("input", "text");
  recipe(three_parts);
  const Output plan = molrun({"plan", "r.yaml", "--runtime", "host", "--out", "it's 100% #1", "--script"});
  EXPECT_THAT(plan.out, HasSubstr("#   compute: sh -c"));
  write("job.sh", replace_all(plan.out, "--gres=gpu:2", "--gres=gpu:3"));
  ASSERT_TRUE(exits(0, capture(command({"sbatch", "--wait", "job.sh"}))));
  EXPECT_TRUE(exits(0, molrun({"logs", "last", "--follow"})));
  EXPECT_EQ(step_statuses("last"), "before:succeeded compute:succeeded after:succeeded")
      << output_of({"sh", "-c", "cat slurm-*"});
  EXPECT_THAT(read("it's 100% #1/logs/compute.log"), testing::StartsWith("3 0,1,2 "));
}

TEST_F(Slurm, WhatItWouldRefuseIsFoundBeforeAnythingIsMade) {
  recipe("gpus: 1\nsteps: [{name: a, run: ['true']}]");
  const std::vector<std::pair<Strings, std::string>> cases{
      {{"--partition", "gpu"}, "one of: batch"},
      {{"--gpus", "9"}, "a node of slurm has 8"},
      {{"--constraint", "nps8"}, "no feature 'nps8'"},
      {{"--reservation", "none"}, "reservation is invalid"}};
  for (const auto& [options, cause] : cases) {
    const Output output = run(options);
    EXPECT_TRUE(exits(2, output));
    EXPECT_THAT(output.err, HasSubstr(cause));
  }
  EXPECT_FALSE(is_present(path() / "out"));
  EXPECT_EQ(Json::parse(molrun({"plan", "pytorch-check", "--json"}).out)["image"]["variant"], "rocm7.2");
}

TEST_F(Slurm, InsideAnAllocationItUsesThatOne) {
  write("input", "");
  recipe(three_parts);
  Strings salloc{"salloc", "--gres=gpu:3", "--cpus-per-task=2", launcher.back()};
  append(salloc, run_args());
  ASSERT_TRUE(exits(0, capture(command(salloc))));
  EXPECT_THAT(read("out/logs/compute.log"), testing::StartsWith("3 0,1,2 "));
  EXPECT_THAT(status().jobs, IsEmpty());
  EXPECT_EQ(status().scheduler, "slurm");
  EXPECT_THAT(output_of({"sh", "-c", R"(salloc "$0" run r.yaml --runtime host 2>&1)", launcher.back()}),
              HasSubstr("this allocation has no GPU"));
}

TEST_F(Slurm, ExecGetsAnAllocationOfItsOwn) {
  const Output output = molrun(
      {"exec", "debian", "--runtime", "podman", "--gpus", "2", "--", "sh", "-c", "ls /dev/dri; exit 7"});
  EXPECT_TRUE(exits(7, output));
  EXPECT_EQ(output.out, "renderD128\nrenderD129\n");
}

class Sweeps : public OnCluster {
 protected:
  Sweeps() { conf = "MaxArraySize=3"; }
};

TEST_F(Sweeps, BecomeArraysWithinTheLimitAndResumeWhatFailed) {
  recipe(R"(gpus: 1
params: {n: {type: int}}
steps:
  - {name: a, gpus: 0, run: [sh, -c, 'echo ran >> count; [ $0 != 4 ] || [ -e mended ]', "{{n}}"]}
  - {name: b, run: [sh, -c, 'echo $(($0 * $0))', "{{n}}"], metrics: {square: '(.*)'}})");
  const Output output = run({"--sweep", "n=1..5"});
  EXPECT_TRUE(exits(1, output));
  EXPECT_THAT(output.out, HasSubstr("5 points: 4 succeeded, 1 failed"));
  EXPECT_EQ(status().jobs.size(), 4);
  EXPECT_TRUE(eventually([&] { return queue().empty(); }));

  write("out/points/3/mended", "");
  EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_EQ(read("out/sweep.csv"),
            "point,n,status,square\n0,1,succeeded,1\n1,2,succeeded,4\n2,3,succeeded,9\n3,4,succeeded,16\n4,5,"
            "succeeded,25\n");
  EXPECT_EQ(read("out/points/2/count") + read("out/points/3/count"), "ran\nran\nran\n");
}

TEST_F(Sweeps, AreFoundUnderAnotherNameThatAPersonGaveThem) {
  recipe("params: {n: {}}\nsteps: [{name: a, run: [sh, -c, 'touch started; sleep 600']}]");
  const Output plan =
      molrun({"plan", "r.yaml", "--runtime", "host", "--out", "out", "--sweep", "n=1,2", "--script"});
  write("job.sh", replace_all(plan.out, "--job-name=", "--job-name=mine-"));
  ASSERT_TRUE(exits(0, capture(command({"sbatch", "job.sh"}))));
  ASSERT_TRUE(eventually([&] { return is_present(path() / "out/points/1/started") || queue().empty(); }));
  EXPECT_EQ(status().status, Status::running);
  EXPECT_TRUE(exits(0, molrun({"cancel", "out"})));
  EXPECT_EQ(queue(), "");
}

TEST_F(Sweeps, AreCancelledWhole) {
  recipe("params: {n: {}}\nsteps: [{name: a, run: [sh, -c, 'touch started; sleep 600']}]");
  Process process = start(run_args({"--sweep", "n=1..4", "--exclusive"}));
  ASSERT_TRUE(wait_for_file(process, "out/points/0/started"));
  EXPECT_TRUE(exits(0, molrun({"cancel", "out"})));
  EXPECT_EQ(queue(), "");
  EXPECT_EQ(process.wait(), 143);
  EXPECT_EQ(status().headline, "4 points: 4 cancelled");
}

using LocalSweeps = SystemTest;

TEST_F(LocalSweeps, RunOnePointAfterAnother) {
  recipe(
      "params: {a: {}, b: {}}\nsteps: [{name: s, run: [echo, '{{a}}{{b}}'], metrics: {ab: {pattern: '(.*)', "
      "type: string}}}]");
  ASSERT_TRUE(exits(0, run({"--sweep", "a=x,\"y", "--sweep", "b=1..2"})));
  EXPECT_THAT(read("out/sweep.csv"), HasSubstr("1,x,2,succeeded,x2\n2,\"\"\"y\",1,succeeded"));
  EXPECT_EQ(status("out/points/3").metrics.at("ab"), Value("\"y2"));
}

class TwoNodes : public OnCluster, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    OnCluster::SetUp();
    if (cannot_go_on()) return;
    if (GetParam() == "pyxis" && variable(own_environment(), "CLUSTER_PYXIS").empty()) {
      GTEST_SKIP() << "needs Pyxis";
    }
    use_runtime(GetParam() == "pyxis" ? "enroot" : GetParam());
    runtime = GetParam();
  }
};
IN_RUNTIMES(TwoNodes, "host", "apptainer", "enroot", "pyxis");

TEST_P(TwoNodes, RunGromacsWithMpi) {
  ASSERT_TRUE(exits(0, molrun({"run", "gromacs-bench", "--nodes", "2", "--cpus", "1", "--steps", "200",
                               "--runtime", runtime, "--out", "out"})));
  EXPECT_THAT(read("out/mdrun-1/md.log"), HasSubstr("Using 2 MPI processes"));
  EXPECT_EQ(status().jobs.at(0).nodes, 1);
  EXPECT_EQ(status().jobs.at(1).nodes, 2);
}

TEST_P(TwoNodes, GiveEachRankItsNodesGpusAndTimeToCheckpoint) {
  ASSERT_TRUE(exits(0, capture(command({"sbatch", "--nodelist=n2", "--gres=gpu:1", "--output=/dev/null",
                                        "--wrap=touch busy; sleep 600"}))));
  ASSERT_TRUE(eventually([&] { return is_present(path() / "busy"); }));
  write(
      "rank.sh",
      R"(trap 'sleep $((2 * SLURM_PROCID)); echo saved >> checkpoint; exit' TERM; echo $ROCR_VISIBLE_DEVICES > draft$SLURM_PROCID; mv draft$SLURM_PROCID gpus$SLURM_PROCID; while :; do sleep 1; done)");
  recipe(R"(files: [rank.sh]
steps: [{name: a, nodes: all, run: [sh, -c, 'sh "$0"; true', "{{recipe.dir}}/rank.sh"]}])");
  Process process = start(run_args({"--nodes", "2", "--gpus", "2"}));
  ASSERT_TRUE(wait_for_file(process, "out/gpus0") && wait_for_file(process, "out/gpus1"));
  EXPECT_EQ(read("out/gpus0") + read("out/gpus1"), "0,1\n1,2\n");
  process.signal(SIGINT);
  EXPECT_EQ(process.wait(), 130);
  EXPECT_EQ(read("out/checkpoint"), "saved\nsaved\n");
}

TEST_F(Slurm, ChecksPyTorchAcrossTwoNodes) {
  NEED(is_present("/usr/lib/python3/dist-packages/torch"), "Debian's PyTorch");
  const Output output = molrun({"run", "pytorch-check", "--nodes", "2", "--gpus", "0", "--size", "256",
                                "--venv", "/usr", "--out", "out"});
  ASSERT_TRUE(exits(0, output));
  EXPECT_THAT(output.out, HasSubstr("cpu, process 3 on n2"));
  EXPECT_EQ(to_text(status().metrics.at("transport")), "TCP (Gloo)");
  EXPECT_GT(to_number(status().metrics.at("all_reduce_gb_s")), 0);
}

}  // namespace
}  // namespace molrun
