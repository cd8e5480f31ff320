// The built-in recipes for PyTorch and TensorFlow, with the real ones on the CPU.
#include "system/fixture.hpp"

namespace molrun {
namespace {

class Checks : public InPodman {
 protected:
  double metric(const std::string& name) { return to_number(status().metrics.at(name)).value(); }

  void expect_sound_figures() {
    EXPECT_EQ(to_text(status().metrics.at("device")), "CPU");
    EXPECT_GT(metric("tflops"), 0);
    EXPECT_THAT(metric("matmul_error"), AllOf(testing::Gt(0), testing::Lt(1e-5)));
    EXPECT_LT(metric("last_loss"), metric("first_loss") / 3);
  }
};

TEST_F(Checks, PyTorchPassesOnTheCpu) {
  const Output output = molrun({"run", "pytorch-check", "--gpus", "0", "--out", "out"});
  ASSERT_TRUE(exits(0, output));
  expect_sound_figures();
  EXPECT_EQ(metric("all_reduce_processes"), 2);
  EXPECT_THAT(output.out, HasSubstr("cpu, process 1"));
}

TEST_F(Checks, BandwidthPassesOnTheCpu) {
  ASSERT_TRUE(exits(0, molrun({"run", "gpu-bandwidth", "--gpus", "0", "--mebibytes", "16", "--out", "out"})));
  EXPECT_GT(metric("host_to_device_gb_s"), 0);
  EXPECT_EQ(status().steps.at(0).tables.at(0).table.rows.size(), 3);
}

TEST_F(Checks, FailRatherThanFallBackToTheCpu) {
  use_gpus(1);
  write("train.py", "");
  for (Strings args :
       {Strings{"run", "pytorch-check"}, {"run", "gpu-bandwidth"}, {"run", "pytorch", "train.py"}}) {
    append(args, {"--image", "pytorch@cpu"});
    const Output output = molrun(args);
    EXPECT_TRUE(exits(1, output));
    EXPECT_THAT(output.err, AllOf(HasSubstr("cannot use the 1 granted GPU"),
                                  HasSubstr("cause: the software has no support")));
  }
}

TEST_F(Checks, TensorFlowPassesOnTheCpuAndFailsWithoutItsGpu) {
  const std::string venv = variable(own_environment(), "MOLRUN_TEST_TENSORFLOW");
  if (venv.empty()) GTEST_SKIP() << "needs an environment with TensorFlow, named by MOLRUN_TEST_TENSORFLOW";
  ASSERT_TRUE(exits(0, molrun({"run", "tensorflow-check", "--gpus", "0", "--venv", venv, "--out", "out"})));
  expect_sound_figures();
  use_gpus(1);
  const Output output = molrun({"run", "tensorflow-check", "--venv", venv});
  EXPECT_TRUE(exits(1, output));
  EXPECT_THAT(output.err, HasSubstr("the 1 granted GPU"));
}

class OwnScript : public InPodman {
 protected:
  Strings script(const std::string& text, const Strings& more = {}) {
    write("project/train.py", text);
    Strings args{"run", "pytorch", "project/train.py", "--gpus", "0", "--processes", "2", "--out", "out"};
    append(args, more);
    return args;
  }
};

TEST_F(OwnScript, GetsItsNeighboursItsArgumentsAndAProcessGroup) {
  write("project/model.py", "SIZE = 20");
  ASSERT_TRUE(exits(0, molrun(script(R"(import sys, torch, torch.distributed as dist, model
dist.init_process_group("gloo")
total = torch.tensor(model.SIZE + dist.get_rank())
dist.all_reduce(total)
open(f"rank{dist.get_rank()}", "w").write(f"{total} {sys.argv[1:]}"))",
                                     {"--", "--gpus", "a b", "--", ""}))));
  EXPECT_EQ(read("out/rank1"), "41 ['--gpus', 'a b', '--', '']");
}

TEST_F(OwnScript, WritesBesideItselfOnlyInAWorkdir) {
  const std::string text = "open(__file__ + '.out', 'w'); open('here', 'w')";
  EXPECT_THAT(molrun(script(text)).err,
              HasSubstr("cause: inputs, and the folder of a script, are read-only"));
  fs::remove_all(path() / "out");
  EXPECT_TRUE(exits(0, molrun(script(text, {"--workdir", "."}))));
  EXPECT_TRUE(is_present(path() / "here") && is_present(path() / "project/train.py.out"));
}

TEST_F(OwnScript, OneFailedProcessEndsTheOthers) {
  EXPECT_TRUE(
      exits(1, molrun(script(
                   "import os, sys, time\nsys.exit(7) if os.environ['RANK'] == '1' else time.sleep(6000)"))));
  EXPECT_EQ(status().steps.at(0).exit_code, 7);
}

TEST_F(OwnScript, EachProcessIsAskedOnceToStopAndGetsItsTime) {
  Process process = start(script(R"(import os, signal, sys, time
rank = os.environ["RANK"]
def save(*_):
    time.sleep(int(rank))
    open("saved" + rank, "a").write("once")
    sys.exit(1)
signal.signal(signal.SIGTERM, save)
open("started" + rank, "w")
time.sleep(600))"));
  ASSERT_TRUE(wait_for_file(process, "out/started0") && wait_for_file(process, "out/started1"));
  process.signal(SIGINT);
  EXPECT_EQ(process.wait(), 130);
  EXPECT_EQ(read("out/saved0") + read("out/saved1"), "onceonce");
}

}  // namespace
}  // namespace molrun
