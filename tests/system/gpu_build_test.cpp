// What the GPUs' compilers make of the kernels.
#include <unistd.h>

#include "helpers/machines.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

using GpuBuild = SystemTest;

TEST_F(GpuBuild, TheModuleHasCodeForEachTargetAndLoads) {
  const fs::path module = build_folder() / "molrun-hip.so";
  NEED(is_present(module), "hipcc");
  const std::string code = read_file(module);
  for (const std::string target : {"gfx906", "gfx908", "gfx90a"}) {
    EXPECT_TRUE(contains(code, "amdhsa--" + target)) << target;
  }

  if (is_present("/dev/kfd")) return;
  use_gpus(1);
  const Output output = molrun({"analyze", "msa", write("a.a3m", ">q\nACD\n"), "--device", "hip"});
  EXPECT_TRUE(exits(3, output));
  EXPECT_THAT(output.err, HasSubstr("the GPU's runtime sees no GPU"));
  add_gpu(path() / "root", 0, {.target = 90000, .device_id = 0x6860});
  EXPECT_THAT(molrun({"analyze", "msa", "a.a3m", "--device", "hip"}).err, HasSubstr("and not for gfx900"));
}

TEST_F(GpuBuild, AUserBuildsTheKernelsFromAnInstallationWithTheRocmOfTheirChoice) {
  const auto hipcc = find_program("hipcc", variable(own_environment(), "PATH"));
  NEED(hipcc && ::geteuid() == 0 && !is_present("/dev/kfd"), "hipcc, root, and no GPU");
  use_gpus(1);
  become(61001);
  env["MOLRUN_HOME"] = path() / "it's $mine";
  EXPECT_THAT(molrun({"build-kernels", "--rocm", "5"}).err, HasSubstr("there is no hipcc of ROCm 5"));
  write_link(path() / "root/opt/rocm-5.2.3", hipcc->parent_path().parent_path());
  EXPECT_THAT(molrun({"build-kernels", "--target", "gfx999"}).err, HasSubstr("load a newer ROCm"));
  const Output built = molrun({"build-kernels", "--rocm", "5", "--target", "gfx900"});
  ASSERT_TRUE(exits(0, built));
  EXPECT_THAT(built.out, HasSubstr("it's $mine/kernels/" MOLRUN_VERSION "/molrun-hip.so  gfx900  "));

  const Strings analyze{"analyze", "msa", write("a.a3m", ">q\nACD\n"), "--device", "hip"};
  EXPECT_THAT(molrun(analyze).err, HasSubstr("built for gfx900, and not for gfx908"));
  add_gpu(path() / "root", 0, {.target = 90000, .device_id = 0x6860});
  EXPECT_THAT(molrun(analyze).err, HasSubstr("the GPU's runtime sees no GPU"));

  fs::permissions(write("broken/bin/hipcc", "#!/bin/sh\necho >molrun-hip.so\n"), fs::perms::all);
  env["ROCM_PATH"] = path() / "broken";
  EXPECT_THAT(molrun({"build-kernels"}).err, HasSubstr("the GPU's kernels cannot be loaded"));
  EXPECT_THAT(molrun(analyze).err, HasSubstr("the GPU's runtime sees no GPU"));
}

TEST_F(GpuBuild, OneCommandChecksAndTimesAModule) {
  const Output output =
      capture({{build_folder() / "molrun-gpu-check", build_folder() / "molrun-stand-in.so", "--quick"}});
  EXPECT_TRUE(exits(0, output));
  for (const std::string work : {"distances", "contacts", "RMSDs", "similar sequences"}) {
    EXPECT_THAT(output.out, testing::ContainsRegex(work + " +agree +GPU +[0-9.]+ ms +CPU +[0-9.]+ ms"));
  }
}

class EachTarget : public SystemTest, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(Gfx, EachTarget,
                         testing::Values("gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100"),
                         [](const auto& test) { return test.param; });

// The device library is linked as the compiler's driver would link it, which refuses to for a GPU that is
// newer than the library. Without it, the kernels would call out for their thread's index, and use other
// registers.
TEST_P(EachTarget, NoKernelSpillsARegister) {
  const std::vector<fs::path> libraries = matching_paths("/usr/lib/*/amdgcn/bitcode/ockl.bc");
  NEED(is_installed("clang++-22") && !libraries.empty(), "clang-22 and Debian's hipcc");
  const std::string lanes = GetParam() == "gfx1100" ? "32" : "64";
  Strings argv{"clang++-22",
               "-xhip",
               "-std=c++20",
               "-O3",
               "-S",
               "-o-",
               "--offload-device-only",
               "--offload-arch=" + GetParam(),
               "-nogpulib",
               "-D__AMDGCN_WAVEFRONT_SIZE=" + lanes,
               "-I",
               source_folder() / "runner",
               source_folder() / "runner/analysis/kernels/hip/module.cpp"};
  for (const char* name : {"hip", "ockl", "ocml", "oclc_daz_opt_off", "oclc_correctly_rounded_sqrt_on",
                           "oclc_abi_version_500"}) {
    append(argv, {"-Xclang", "-mlink-builtin-bitcode", "-Xclang",
                  libraries[0].parent_path() / (std::string(name) + ".bc")});
  }
  const Output output = capture({argv});
  ASSERT_EQ(output.exit_code, 0) << output.err;
  EXPECT_FALSE(contains(output.out, "s_swappc")) << "a call was left";
  std::map<std::string, Strings> values;
  for (const std::string& line : split(output.out, '\n')) {
    if (const Strings parts = words(line); parts.size() == 2) values[parts[0]].push_back(parts[1]);
  }
  for (const char* key : {".sgpr_spill_count:", ".vgpr_spill_count:", ".private_segment_fixed_size:"}) {
    EXPECT_THAT(values[key], ElementsAre("0", "0", "0", "0")) << key;
  }
  EXPECT_THAT(values[".wavefront_size:"], ElementsAre(lanes, lanes, lanes, lanes));
}

}  // namespace
}  // namespace molrun
