// Timing by the clock, what mdrun says that it ran, and finding a site's own build.
#include "host/cores.hpp"
#include "system/cluster_fixture.hpp"

namespace molrun {
namespace {

using TimedBench = InPodman;

TEST_F(TimedBench, ASweepRunsByTheClockIsPinnedThroughoutAndSaysWhatChanged) {
  NEED(allowed_cpus().size() >= 2, "two CPUs");
  const Output output = molrun(
      {"run", "gromacs-bench", "--seconds", "1", "--threads", "1", "--sweep", "cpus=1,2", "--out", "out"});
  ASSERT_TRUE(exits(0, output));
  const std::string change =
      "the decomposition of the PME grid changes along the curve: off at cpus=1; on at cpus=2";
  EXPECT_THAT(output.err, HasSubstr(change)) << "as planned";
  EXPECT_THAT(output.out, HasSubstr(change)) << "as it ran";
  EXPECT_THAT(read("out/scaling.csv"), HasSubstr(",pme_decomposition"));
  EXPECT_THAT(read("out/report.html"), AllOf(HasSubstr(change), HasSubstr("What ran at each point")));
  for (const PointRecord& point : status().points) {
    EXPECT_THAT(read("out" / point.folder / "mdrun-1/md.log"), HasSubstr("Run time exceeded"));
    EXPECT_EQ(text_in(point.metrics, "pinning"), "on");
    const auto number = [&](const char* name) { return number_in(point.metrics, name).value(); };
    EXPECT_NEAR(number("timed_steps") * 0.002 * 86.4 / number("timed_seconds") / number("ns_per_day"), 1,
                0.05);
  }
}

TEST_F(TimedBench, AmdsDockerfileGetsTheBaseBesideItBuiltForTheGpu) {
  use_gpus(1);
  write("amd/base-gpu-mpi-rocm-docker/Dockerfile",
        "FROM scratch\nARG AMDGPU_TARGETS=gfx90a\nLABEL targets=$AMDGPU_TARGETS\n");
  write("amd/gromacs/docker/Dockerfile",
        "ARG IMAGE=\"rocm_gpu:7.0\"\nFROM ${IMAGE}\nLABEL program=gromacs\n");
  const Strings options{"gromacs-bench", "--gpus", "1", "--image", "./amd/gromacs/docker"};
  Strings prepare{"prepare"};
  append(prepare, options);
  const Output output = molrun(prepare);
  ASSERT_TRUE(exits(0, output));
  const std::string image = Pattern(R"((localhost/molrun/docker:\w+))").find_in(output.out).value();
  EXPECT_THAT(capture(command({"podman", "inspect", "--format={{.Labels}}", image})).out,
              AllOf(HasSubstr("program:gromacs"), HasSubstr("targets:gfx908")));
}

// The cluster has modules of GROMACS under names that molrun does not know.
class SiteModules : public OnCluster {
 protected:
  void SetUp() override {
    NEED(is_installed("gmx"), "GROMACS");
    OnCluster::SetUp();
    env["MODULEPATH"] = (path() / "modules:").string() + env["MODULEPATH"];
  }

  void add_module(const std::string& name, const std::string& program, const std::string& script) {
    const fs::path file = write(fs::path("apps") / name / "bin" / program, "#!/bin/bash\n" + script);
    fs::permissions(file, fs::perms::owner_all | fs::perms::others_read | fs::perms::others_exec);
    write(fs::path("modules") / name, "#%Module\nprepend-path PATH " + file.parent_path().string() + "\n");
  }

  // GROMACS computes on the CPU, behind a script that takes the GPU's flags away and adds a GPU to its log.
  void add_build(const std::string& name, const std::string& support) {
    add_module(name, "gmx",
               R"sh(case $2 in
  --version) /usr/bin/gmx "$@" | sed 's/^GPU support:.*/GPU support: )sh" +
                   support + R"sh(/' ;;
  mdrun) /usr/bin/gmx "${@/#gpu/cpu}" && echo '1 GPU selected for this run.' >> mdrun-1/md.log ;;
  *) /usr/bin/gmx "$@" ;;
esac)sh");
  }

  Output bench(const std::string& verb, const std::string& more = "") {
    return molrun(words(verb + " gromacs-bench --site aac-mi355x --gpus 1 --cpus 1 --steps 20 " + more));
  }
};

TEST_F(SiteModules, TheBuildForThisGpuIsFoundAndRunsInPlaceOfOpenCl) {
  add_build("gromacs/2027", "CUDA");
  add_build("gromacs/2026.2-mi210", "HIP --offload-arch=gfx90a");
  EXPECT_THAT(bench("plan").out,
              AllOf(HasSubstr("image gromacs@opencl"), HasSubstr("For HIP, run: git clone")));

  // It does not start on the login node, and has only MPI.
  add_module("GROMACS/2024.4-cray", "gmx_mpi", "exit 127");
  write("apps/GROMACS/2024.4-cray/lib64/libgromacs_mpi.so",
        std::string("\0libacpp-rt.so\0amdgcn-amd-amdhsa--gfx950\0", 41));
  const Output of_sycl = bench("plan");
  EXPECT_THAT(of_sycl.err, HasSubstr("GROMACS for SYCL, without a container: module GROMACS/2024.4-cray"));
  EXPECT_THAT(of_sycl.out, HasSubstr("$ gmx_mpi -quiet mdrun"));

  add_build("apps/gromacs/2026.1", "HIP --offload-arch=gfx950");
  EXPECT_THAT(bench("plan", "--runtime podman").out, HasSubstr("image gromacs@opencl"));
  ASSERT_TRUE(exits(0, bench("run", "--out out")));
  EXPECT_EQ(status().runtime + " " + text_in(status().metrics, "gpu_support"), "host HIP");
  EXPECT_THAT(status().headline, Not(HasSubstr("OpenCL")));
}

}  // namespace
}  // namespace molrun
