// What the compilers make of the GPU's kernels, and how molrun finds them and a runtime.
#include <unistd.h>

#include "analysis/kernels/gpu/module.hpp"
#include "analysis/kernels/hip/arguments.hpp"
#include "helpers/machines.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

class GpuBuild : public SystemTest {
 protected:
  void SetUp() override {
    env.erase("ROCM_PATH");
    use_gpus(1);
  }

  Output analyze_on_gpu() {
    return molrun({"analyze", "msa", write("a.a3m", ">q\nACD\n"), "--device", "hip"});
  }

  // Makes `rocm` an installation whose HIP is the stand-in.
  void add_hip(const std::string& rocm, const std::string& release) {
    copy_read_only(fs::canonical(build_folder() / "stand-in/lib/libamdhip64.so.6"),
                   path() / rocm / "lib" / ("libamdhip64.so." + release));
  }

  Output check_quickly() { return capture(command({build_folder() / "molrun-gpu-check", "--quick"})); }
};

TEST_F(GpuBuild, TheModulesHaveCodeForEachTarget) {
  NEED(is_present(build_folder() / "cuda-kernels.ptx"), "a build with MOLRUN_CLANG");
  EXPECT_THAT(targets_in(build_folder() / "hip-kernels.hsaco"),
              ElementsAre("gfx906", "gfx908", "gfx90a", "gfx942", "gfx950"));
  for (const std::string kernel : {gpu::CountDistances::kernel, gpu::ListPairs::kernel,
                                   gpu::FillRmsds::kernel, gpu::CountSimilar::kernel}) {
    EXPECT_TRUE(contains(read_file(build_folder() / "hip-kernels.hsaco"), kernel + ".kd")) << kernel;
    EXPECT_TRUE(contains(read_file(build_folder() / "cuda-kernels.ptx"), ".entry " + kernel)) << kernel;
  }
  add_gpu(path() / "root", 0, {.target = 90000, .device_id = 0x6860});
  EXPECT_THAT(analyze_on_gpu().err, AllOf(HasSubstr("and not for gfx900"), HasSubstr("--target gfx900")));
}

TEST_F(GpuBuild, TheSystemsOwnHipHasEveryCallThatMolrunMakes) {
  NEED(is_installed("hipcc") && !is_present("/dev/kfd"), "hipcc, and no GPU");
  const Output output = analyze_on_gpu();
  EXPECT_TRUE(exits(3, output));
  EXPECT_THAT(output.err, HasSubstr("the GPU's runtime sees no GPU"));
}

TEST_F(GpuBuild, HipIsTakenFromRocmPathOrTheLoadersPathOrOpt) {
  if (is_present("/dev/kfd")) GTEST_SKIP() << "this machine may have a ROCm 7 of its own";
  add_gpu(path() / "root", 0, mi355x);
  add_hip("root/opt/rocm-6.4.0", "6");
  write_link(path() / "root/opt/rocm", "rocm-6.4.0");
  const Output too_old = analyze_on_gpu();
  EXPECT_TRUE(exits(3, too_old));
  EXPECT_THAT(too_old.err, AllOf(HasSubstr("there is no HIP runtime"), HasSubstr("ROCm from 7.0")));

  write("root/opt/rocm-7.0.0/lib/libamdhip64.so.7", "cut short");
  EXPECT_THAT(analyze_on_gpu().err, testing::ContainsRegex("runtime cannot be loaded: .*rocm-7.0.0"));

  add_hip("root/opt/rocm-7.2.0", "7");
  EXPECT_THAT(analyze_on_gpu().out, HasSubstr("on GPU stand-in"));
  add_hip("loaded", "7");
  env["LD_LIBRARY_PATH"] = path() / "loaded/lib";
  EXPECT_THAT(check_quickly().out, HasSubstr("loaded/lib/libamdhip64.so.7"));
  add_gpu(path() / "root", 0, mi100);
  add_hip("named", "5");
  env["ROCM_PATH"] = path() / "named";
  EXPECT_THAT(check_quickly().out, HasSubstr("named/lib/libamdhip64.so.5"));
}

TEST_F(GpuBuild, AVariableNamesAnotherModule) {
  env["ROCM_PATH"] = build_folder() / "stand-in";
  env["MOLRUN_GPU_MODULE"] = "mine";
  write("mine", "no bundle");
  EXPECT_THAT(analyze_on_gpu().err, HasSubstr("mine is not a whole bundle"));
  write("mine", read_file(build_folder() / "hip-kernels.hsaco"));
  EXPECT_THAT(analyze_on_gpu().out, HasSubstr("on GPU stand-in"));
}

TEST_F(GpuBuild, AUserBuildsTheKernelsFromAnInstallationWithTheRocmOfTheirChoice) {
  const auto hipcc = find_program("hipcc", variable(own_environment(), "PATH"));
  NEED(hipcc && ::geteuid() == 0 && !is_present("/dev/kfd"), "hipcc, root, and no GPU");
  become(61001);
  env["MOLRUN_HOME"] = path() / "it's $mine";
  EXPECT_THAT(molrun({"build-kernels", "--rocm", "5"}).err, HasSubstr("there is no hipcc of ROCm 5"));
  write_link(path() / "root/opt/rocm-5.2.3", hipcc->parent_path().parent_path());
  EXPECT_THAT(molrun({"build-kernels", "--target", "gfx999"}).err, HasSubstr("load a newer ROCm"));
  const Output built = molrun({"build-kernels", "--rocm", "5", "--target", "gfx900"});
  ASSERT_TRUE(exits(0, built));
  EXPECT_THAT(built.out, HasSubstr("it's $mine/kernels/" MOLRUN_VERSION "/hip-kernels.hsaco  gfx900  "));

  EXPECT_THAT(analyze_on_gpu().err, HasSubstr("the GPU's runtime sees no GPU")) << "gfx908 is still served";
  add_gpu(path() / "root", 0, {.target = 90000, .device_id = 0x6860});
  EXPECT_THAT(analyze_on_gpu().err, HasSubstr("the GPU's runtime sees no GPU"));

  fs::permissions(write("broken/bin/hipcc", "#!/bin/sh\necho >hip-kernels.hsaco\n"), fs::perms::all);
  env["ROCM_PATH"] = path() / "broken";
  EXPECT_THAT(molrun({"build-kernels"}).err, HasSubstr("the GPU's kernels cannot be loaded"));
  EXPECT_THAT(analyze_on_gpu().err, HasSubstr("the GPU's runtime sees no GPU"));
}

TEST_F(GpuBuild, OneCommandChecksAndTimesAModule) {
  env["ROCM_PATH"] = build_folder() / "stand-in";
  const Output output = capture(
      command({build_folder() / "molrun-gpu-check", build_folder() / "hip-kernels.hsaco", "--quick"}));
  EXPECT_TRUE(exits(0, output));
  for (const std::string work : {"distances", "contacts", "RMSDs", "similar sequences"}) {
    EXPECT_THAT(output.out, testing::ContainsRegex(work + " +agree +GPU +[0-9.]+ ms +CPU +[0-9.]+ ms"));
  }
}

class EachTarget : public SystemTest, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(Gfx, EachTarget,
                         testing::Values("gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100"),
                         [](const auto& test) { return test.param; });

TEST_P(EachTarget, NoKernelSpillsARegister) {
  NEED(is_present(MOLRUN_CLANG), "a build with MOLRUN_CLANG");
  const std::string lanes = GetParam() == "gfx1100" ? "32" : "64";
  Strings argv = words(MOLRUN_HIP_FLAGS " -S -o- --offload-arch=" + GetParam());
  argv.insert(argv.begin(), MOLRUN_CLANG);
  append(argv,
         {"-I", source_folder() / "runner", source_folder() / "runner/analysis/kernels/hip/kernels.hip"});
  const Output output = capture({argv});
  ASSERT_EQ(output.exit_code, 0) << output.err;
  EXPECT_FALSE(contains(output.out, "s_swappc")) << "a call was left";
  std::map<std::string, Strings> values;
  for (const std::string& line : split(output.out, '\n')) {
    if (const Strings parts = words(line); parts.size() == 2) values[parts[0]].push_back(parts[1]);
  }
  for (const char* key : {".sgpr_spill_count:", ".vgpr_spill_count:", ".private_segment_fixed_size:"}) {
    EXPECT_THAT(values[key], testing::ElementsAreArray(Strings(7, "0"))) << key;
  }
  EXPECT_THAT(values[".wavefront_size:"], testing::ElementsAreArray(Strings(7, lanes)));
}

}  // namespace
}  // namespace molrun
