// Which GPUs a run gets, what it is told of them, and the options for software on the host.
#include <unistd.h>

#include "helpers/machines.hpp"
#include "support/json.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

class RunOptionsTest : public SystemTest {
 protected:
  // What a step prints for `echo WORDS`, or else molrun's complaint.
  std::string echoed(const std::string& words, const Strings& options, const std::string& keys = "") {
    recipe(keys + "steps: [{name: a, run: [sh, -c, 'echo " + words + "']}]");
    fs::remove_all(path() / "out");
    const Output output = run(options);
    return output.exit_code == 0 ? std::string(trim(read("out/logs/a.log"))) : output.err;
  }
};

using GpuOptions = RunOptionsTest;

TEST_F(GpuOptions, AllIsEveryVisibleGpuAndNeverNone) {
  use_gpus(0);
  const std::string seen = "{{run.gpus}} $ROCR_VISIBLE_DEVICES";
  EXPECT_THAT(echoed(seen, {}, "gpus: all\n"), HasSubstr("all GPUs are asked for, but this machine has no"));
  EXPECT_EQ(echoed(seen, {"--gpus", "0"}, "gpus: all\n"), "0");
  fs::remove_all(path() / "root");
  use_gpus(4);
  EXPECT_EQ(echoed(seen, {"--gpus", "all"}), "4 0,1,2,3");
  env["ROCR_VISIBLE_DEVICES"] = "1,3";
  EXPECT_EQ(echoed(seen, {}, "gpus: all\n"), "2 1,3");
  EXPECT_EQ(molrun({"exec", "debian", "--runtime", "host", "--gpus", "all", "--", "printenv",
                    "ROCR_VISIBLE_DEVICES"})
                .out,
            "1,3\n");
  const auto planned = [&](const std::string& constraint) {
    return molrun({"plan", "pytorch-check", "--site", "aac-mi355x", "--gpus", "all", "--constraint",
                   constraint, "--script"})
        .out;
  };
  EXPECT_THAT(planned("spx"), HasSubstr("--gres=gpu:8\n"));
  EXPECT_THAT(planned("cpx"), HasSubstr("--gres=gpu:64\n"));
}

TEST_F(GpuOptions, IdsNameTheGpus) {
  use_gpus(5);
  const auto with = [&](const Strings& options) { return echoed("$ROCR_VISIBLE_DEVICES", options); };
  EXPECT_EQ(with({"--gpu-ids", "4,2"}), "2,4");
  EXPECT_EQ(with({"--gpu-ids", "1-3", "--gpus", "1"}), "1");
  EXPECT_THAT(with({"--gpu-ids", "5"}), HasSubstr("there is no GPU 5"));
  EXPECT_THAT(with({"--gpu-ids", "1,1"}), HasSubstr("given twice"));
  EXPECT_THAT(with({"--gpu-ids", "3-1"}), HasSubstr("not a number or a range"));
  EXPECT_THAT(with({"--gpu-ids", "1", "--gpus", "2"}), HasSubstr("--gpu-ids names 1 GPU"));
  EXPECT_THAT(with({"--gpu-ids", "1", "--site", "aac-mi355x"}), HasSubstr("Slurm chooses the GPUs"));
  env["ROCR_VISIBLE_DEVICES"] = "0,1";
  EXPECT_THAT(with({"--gpu-ids", "2"}), HasSubstr("ROCR_VISIBLE_DEVICES=0,1 leaves"));
}

TEST_F(GpuOptions, AGpuThatIsHiddenIsNoFaultAndAMissingPartitionIs) {
  use_gpus(0);
  const auto node = [&](int index) {
    return "root/sys/class/kfd/kfd/topology/nodes/" + std::to_string(index) + "/properties";
  };
  fs::remove_all(path() / "root/dev");
  for (int index = 0; index < 7; ++index) {
    write(node(index),
          "simd_count 152\ngfx_target_version 90402\ndevice_id 29857\nlocation_id 256\ndrm_render_minor " +
              std::to_string(128 + index));
  }
  const Strings doctor{"doctor", "--runtime", "host"};
  EXPECT_THAT(molrun(doctor).out,
              AllOf(HasSubstr("warning  GPUs: 7 of Instinct MI300X (gfx942), but there should be 8"),
                    Not(HasSubstr("ok       GPUs"))));
  EXPECT_THAT(molrun({"plan", "pytorch-check"}).out, HasSubstr("only 7 of the 8 partitions"));

  make_folders(path() / node(7));  // like a node that a cgroup denies, it opens and cannot be read
  const Json gpus = Json::parse(molrun({"gpus", "--json"}).out);
  EXPECT_EQ(gpus["gpus"].size(), 7);
  EXPECT_EQ(gpus["warnings"].size(), 0);
}

TEST_F(GpuOptions, APlanForAnotherSiteDoesNotCountThisMachinesCpus) {
  use_gpus(1);
  for (const char* name : {"gromacs-bench", "pytorch-check"}) {
    const Output output = molrun({"plan", name, "--site", "brcf-livestrong", "--gpus", "3"});
    EXPECT_TRUE(exits(0, output));
    EXPECT_THAT(output.out, AllOf(HasSubstr("3 of Instinct MI50"), HasSubstr("assumes 24 CPUs")));
  }
  EXPECT_THAT(
      molrun({"plan", "pytorch-check", "--site", "brcf-livestrong", "--gpus", "3", "--cpus", "900"}).out,
      AllOf(HasSubstr("--cpus=900"), Not(HasSubstr("can be used here"))));
  fs::remove_all(path() / "root/sys");
  EXPECT_THAT(molrun({"plan", "pytorch-check", "--site", "brcf-livestrong", "--gpus", "ALL"}).out,
              HasSubstr("assumes 1 GPU; on a machine of brcf-livestrong the run takes all its GPUs"));
}

TEST_F(GpuOptions, PlanFindsTheClosedFoldersThatDoctorFinds) {
  NEED(::geteuid() == 0, "root");
  make_folders(path() / "leases");
  make_folders(path() / "closed");
  fs::permissions(path() / "closed", fs::perms::owner_all);
  recipe("steps: [{name: a, cpus: 1, run: ['true']}]");
  become(61001);
  EXPECT_THAT(molrun({"plan", "r.yaml", "--runtime", "host", "--out", "/usr/run", "--bind", "closed"}).out,
              AllOf(HasSubstr("you may not write in /usr"), HasSubstr("leases is closed to you"),
                    HasSubstr("you may not read")));
}

using HostOptions = RunOptionsTest;

TEST_F(HostOptions, ModulesAndRocmAreLoadedInPlaceOfTheLoadedRocm) {
  NEED(is_present("/etc/profile.d/modules.sh"), "environment-modules");
  use_gpus(0);
  env["MODULEPATH"] = path() / "modules";
  for (const std::string version : {"7.1.0", "7.1.1", "7.2.0", "7.3.0-rc1"}) {
    write("modules/rocm/" + version, "#%Module\nconflict rocm\nsetenv ROCM " + version + "\n");
  }
  write("modules/app/1", "#%Module\nsetenv APP loaded\n");
  write("home/config.yaml", "format: 1\nenvironments: {debian: {modules: [rocm/7.2.0]}}");
  EXPECT_EQ(echoed("$ROCM $APP", {"--module", "app"}), "7.2.0 loaded");
  EXPECT_EQ(echoed("$ROCM", {"--rocm", "7.1"}), "7.1.1");
  EXPECT_EQ(echoed("$ROCM", {"--module", "rocm/7.3.0-rc1"}), "7.3.0-rc1");
  EXPECT_THAT(echoed("", {"--rocm", "6"}), HasSubstr("choose from: 7.1.0, 7.1.1, 7.2.0"));
}

TEST_F(HostOptions, CondaComesFromTheSitesModuleAndReplacesTheSitesEnvironment) {
  EXPECT_THAT(molrun({"plan", "pytorch-check", "--site", "zenith", "--conda", "mine"}).out,
              AllOf(HasSubstr("module openmpi, module miniforge3, conda environment mine\n"),
                    HasSubstr("conda activate mine"), Not(HasSubstr("uv first makes"))));
  EXPECT_THAT(molrun({"plan", "pytorch-check", "--conda", "mine", "--runtime", "podman"}).err,
              HasSubstr("--conda is for runs without a container"));
  EXPECT_THAT(molrun({"plan", "pytorch-check", "--conda", "./absent"}).err, HasSubstr("absent"));
}

TEST_F(HostOptions, ATensorFlowScriptGetsItsArgumentsAndNeverFallsBackToTheCpu) {
  const std::string venv = variable(own_environment(), "MOLRUN_TEST_TENSORFLOW");
  if (venv.empty()) GTEST_SKIP() << "needs an environment with TensorFlow, named by MOLRUN_TEST_TENSORFLOW";
  write("project/model.py", "SIZE = 20");
  write("project/train.py",
        "import sys, model, tensorflow as tf\n"
        "open('sum', 'w').write(f'{tf.reduce_sum(tf.range(model.SIZE))} {sys.argv[1:]}')");
  ASSERT_TRUE(exits(0, molrun({"run", "tensorflow", "project/train.py", "--gpus", "0", "--venv", venv,
                               "--workdir", ".", "--", "-x", "a b"})));
  EXPECT_EQ(read("sum"), "190 ['-x', 'a b']");
  use_gpus(1);
  EXPECT_THAT(molrun({"run", "tensorflow", "project/train.py", "--venv", venv}).err,
              HasSubstr("the 1 granted GPU"));
}

using GpuVariables = InEachRuntime;
IN_EACH_RUNTIME(GpuVariables);

TEST_P(GpuVariables, ScratchIsNotReclaimedOnMi355xUnlessTheUserSaysSo) {
  use_gpus(1);
  const auto value = [&](const Strings& options) {
    Strings args{"exec", "debian", "--runtime", runtime, "--gpus", "1"};
    append(args, options);
    append(args, {"--", "printenv", "HSA_NO_SCRATCH_RECLAIM"});
    return molrun(args).out;
  };
  EXPECT_EQ(value({}), "");
  add_gpu(path() / "root", 0, mi355x);
  recipe("steps: [{name: a, run: [printenv, HSA_NO_SCRATCH_RECLAIM]}]");
  ASSERT_TRUE(exits(0, run({"--gpus", "1"})));
  EXPECT_EQ(read("out/logs/a.log"), "1\n");
  EXPECT_EQ(value({"--env", "HSA_NO_SCRATCH_RECLAIM=0"}), "0\n");
  env["HSA_NO_SCRATCH_RECLAIM"] = "0";
  EXPECT_EQ(value({}), "0\n");
}

}  // namespace
}  // namespace molrun
