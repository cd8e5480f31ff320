// What a step sees of the GPUs. Their device files are stand-ins; the runtimes are real.
#include <sys/stat.h>

#include "helpers/machines.hpp"
#include "host/cores.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

class GpuAccess : public InEachRuntime {
 protected:
  [[nodiscard]] bool filters_devices() const { return is_one_of(runtime, {"podman", "docker"}); }

  // What the step sees, as "DEVICE FILES | VISIBILITY VARIABLES".
  std::string seen_with(const Strings& options) {
    recipe(
        R"(steps: [{name: a, run: [sh, -c, 'echo $(ls /dev/kfd /dev/dri/* 2>/dev/null) "|" $(env | grep _VISIBLE_DEV | grep -v ^NVIDIA | sort)']}])");
    fs::remove_all(path() / "out");
    EXPECT_TRUE(exits(0, run(options)));
    EXPECT_THAT(status().steps.at(0).argv, Not(Contains("--privileged")));
    // The last line, since Podman 3 warns that the stand-in GPUs are all the null device.
    std::string seen = split(std::string(trim(read("out/logs/a.log"))), '\n').back();
    return filters_devices() ? seen : seen.substr(seen.find('|'));
  }
};
IN_EACH_RUNTIME(GpuAccess);

TEST_P(GpuAccess, ExactlyTheGrantedOnesAreSeenThroughOneFilter) {
  use_gpus(4);
  env["ROCR_VISIBLE_DEVICES"] = "1,2,3";
  env["HIP_VISIBLE_DEVICES"] = "0,2";
  const bool on_host = !filters_devices();
  EXPECT_EQ(seen_with({"--gpus", "2"}),
            on_host ? "| ROCR_VISIBLE_DEVICES=1,3" : "/dev/dri/renderD129 /dev/dri/renderD131 /dev/kfd |");
  EXPECT_EQ(seen_with({}), on_host ? "| CUDA_VISIBLE_DEVICES= ROCR_VISIBLE_DEVICES=" : "|");
}

TEST_P(GpuAccess, AStepKeepsToItsCpus) {
  if (runtime == "pyxis") GTEST_SKIP() << "in a job, Slurm binds the CPUs";
  recipe(
      "steps: [{name: a, run: [sh, -c, 'grep Cpus_allowed_list /proc/self/status; echo $OMP_NUM_THREADS']}]");
  ASSERT_TRUE(exits(0, run({"--cpus", "1"})));
  EXPECT_EQ(read("out/logs/a.log"),
            "Cpus_allowed_list:\t" + format_ranges(status().steps.at(0).cpus) + "\n1\n");
}

TEST_P(GpuAccess, LoadMemoryAndEnergyAreInTheReport) {
  use_gpus(1);
  const fs::path card = add_gpu(path() / "root", 0);
  write_file(card / "hwmon/hwmon0/power1_average", "250000000");
  recipe(R"(params: {card: {type: directory, writable: true}}
steps: [{name: a, run: [sh, -c, 'cd "$0"; echo 90 > gpu_busy_percent; echo 3221225472 > mem_info_vram_used', "{{card}}"]}])");
  const Output output = run({"--gpus", "1", "--card", card});
  EXPECT_THAT(output.out,
              testing::ContainsRegex("a +0 +Instinct MI100 +90% +90% +3.0 GiB +250 W +[0-9.]+ Wh"));
  EXPECT_THAT(read("out/report.html"), HasSubstr("<td>250 W</td>"));
  EXPECT_GT(status().steps.at(0).gpus.at(0).joules, 0);
}

using GpuRequests = SystemTest;

TEST_F(GpuRequests, WithoutOneARunExitsWithThreeAndSaysWhy) {
  use_gpus(0);
  const Output output = molrun({"run", "pytorch-check", "--gpus", "1"});
  EXPECT_TRUE(exits(3, output));
  EXPECT_THAT(output.err, AllOf(HasSubstr("this machine has no AMD GPU"), HasSubstr("--gpus 0")));
  EXPECT_FALSE(is_present(path() / "home/runs"));
}

TEST_F(GpuRequests, TheirGroupOpensThemInDockerAndItsLackIsNamedOnTheHost) {
  use_runtime("docker");
  if (cannot_go_on()) return;
  use_gpus(1, 61044);
  recipe("steps: [{name: a, run: [sh, -c, 'exec 3<>/dev/kfd 4<>/dev/dri/renderD128; touch made']}]");
  become(61001);
  ASSERT_TRUE(exits(0, run({"--gpus", "1"})));
  struct stat made {};
  ::stat((path() / "out/made").c_str(), &made);
  EXPECT_EQ(made.st_uid, 61001);

  const Output on_host = molrun({"run", "r.yaml", "--gpus", "1", "--runtime", "host"});
  EXPECT_TRUE(exits(3, on_host));
  EXPECT_THAT(on_host.err, HasSubstr("usermod -aG 61044"));
}

}  // namespace
}  // namespace molrun
