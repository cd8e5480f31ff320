#include "plan/execution_environment.hpp"

#include "helpers/machines.hpp"
#include "helpers/testing.hpp"
#include "support/console.hpp"

namespace molrun {
namespace {

class Equipping : public testing::Test, public Scratch {
 protected:
  Equipping() { make_folders(root); }

  ExecutionEnvironment execution() {
    variables.insert({{"MOLRUN_HOME", path()}, {"MOLRUN_SYSROOT", root}});
    return choose_execution_environment(request, {variables, Catalog({path(), source_folder()})});
  }

  std::string variant() { return execution().image.front().image.variant; }

  std::string problems() {
    std::string text;
    for (const Problem& problem : execution().problems) text += format_problem(problem);
    return text;
  }

  fs::path root = path() / "root";
  Environment variables;
  Request request{.runtime = "podman", .image = "pytorch", .gpus = 1};
};

TEST_F(Equipping, EachGpuGetsItsRocm) {
  add_gpu(root, 0, mi50);
  EXPECT_THAT(execution().notes,
              Contains(HasSubstr(
                  "pytorch@rocm5.7 for Instinct MI50/MI60 (gfx906), which works with ROCm up to 5.7")));
  request.image = "tensorflow";
  EXPECT_THAT(execution().image.front().reference, HasSubstr("tf2.13"));
  add_gpu(root, 0, mi355x);
  EXPECT_EQ(variant(), "rocm7.2");
  request.gpus = 0;
  EXPECT_EQ(variant(), "cpu");
}

TEST_F(Equipping, TheHostsRocmDecidesAmongThoseThatFitUnlessTheUserDoes) {
  add_gpu(root, 0, mi100);
  EXPECT_EQ(variant(), "rocm7.2");
  write("root/opt/rocm-6.3.1/.info/version", "6.3.1-48");
  write_link(root / "opt/rocm", "/opt/rocm-6.3.1");
  EXPECT_EQ(variant(), "rocm6.3");
  request.rocm = "5.7.2";
  EXPECT_EQ(variant(), "rocm5.7");
}

TEST_F(Equipping, WhereNoVariantFitsTheWaysOutAreNamed) {
  add_gpu(root, 0, mi50);
  request.rocm = "7";
  EXPECT_THAT(problems(), AllOf(HasSubstr("no variant of image pytorch has ROCm 7 and fits Instinct MI50"),
                                HasSubstr("--image"), HasSubstr("site's profile"), HasSubstr("module")));
}

TEST_F(Equipping, WhatIsUnconfirmedOrNamedByTheUserIsOnlyAWarning) {
  add_gpu(root, 0, mi355x);
  write("containers/fold.yaml",
        "format: 1\nname: fold\nreference: fold:1\nrocm: 7.14\nunconfirmed: [gfx950]");
  for (const auto& [image, warning] : {std::pair{"fold", "is unconfirmed for"},
                                       {"mine:1", "declares no targets"},
                                       {"pytorch@rocm5.7", "is not made for"}}) {
    request.image = image;
    EXPECT_EQ(problems(), "");
    EXPECT_THAT(execution().warnings, ElementsAre(HasSubstr(warning)));
  }
}

TEST_F(Equipping, ASiteIsPlannedForFromAMachineWithoutGpus) {
  const Catalog catalog({source_folder()});
  for (const auto& [host, expected] : {std::pair{"amdgcomp02.ccbb.utexas.edu", "rocm6.3"},
                                       {"livecomp03", "rocm5.7"},
                                       {"hfogcomp02", "rocm5.7"}}) {
    request = {.image = "pytorch", .gpus = 2};
    apply_site(request, catalog.site_of_host(host));
    EXPECT_EQ(request.runtime, "docker");
    EXPECT_EQ(variant(), expected);
    EXPECT_THAT(problems(), HasSubstr("this machine has no AMD GPU"));
  }
  EXPECT_EQ(catalog.site_of_host("laptop").name, "local");
}

TEST_F(Equipping, TooFewGpusAreExplainedByWhatTookThem) {
  for (const int index : {0, 1}) add_gpu(root, index);
  add_nvidia_gpu(root, 0);
  request.gpus = 3;
  EXPECT_THAT(problems(), HasSubstr("has only 2 of Instinct MI100 (gfx908), and 1 of NVIDIA A100"));
  request.gpus = 2;
  variables["HIP_VISIBLE_DEVICES"] = "1";
  EXPECT_THAT(problems(), HasSubstr("HIP_VISIBLE_DEVICES=1 leaves"));
  variables.clear();
  make_folders(root / "dev");
  EXPECT_THAT(problems(), HasSubstr("dev/kfd does not exist"));
}

TEST_F(Equipping, TheShareOfCpusIsThatOfAllTheMachinesGpus) {
  for (const int index : {0, 1, 2, 3}) add_gpu(root, index);
  variables["HIP_VISIBLE_DEVICES"] = "3";
  EXPECT_EQ(cpus_for(execution(), {.usable_cpus = 64}), 16);
}

TEST_F(Equipping, NvidiasGoThroughCdi) {
  for (const int index : {0, 1}) add_nvidia_gpu(root, index);
  request.env["CUDA_VISIBLE_DEVICES"] = "1";
  EXPECT_EQ(variant(), "cuda");
  const ExecutionEnvironment chosen = execution();
  Launch launch{.command = {{"true"}, request.env}};
  complete_launch(launch, chosen, likely_grant(chosen.lease_request));
  EXPECT_THAT(chosen.runtime->wrap(launch).argv,
              AllOf(Contains(HasSubstr("--device")).Times(1), Contains("--device=nvidia.com/gpu=1"),
                    Not(Contains(HasSubstr("CUDA_VISIBLE_DEVICES=")))));
}

TEST_F(Equipping, AnImageOfCondaPackagesNeedsABaseAndNoContainerfile) {
  request = {.runtime = "podman", .image = "tools"};
  write("containers/tools.yaml", "format: 1\nname: tools\nconda: [hmmer]");
  EXPECT_THAT(complaint_of([&] { execution(); }), HasSubstr("write base: debian"));
  write("containers/tools.yaml", "format: 1\nname: tools\nconda: [hmmer]\nbase: debian");
  const std::string reference = execution().image.front().reference;
  write("containers/tools.yaml", "format: 1\nname: tools\nconda: [mmseqs2]\nbase: debian");
  EXPECT_NE(execution().image.front().reference, reference);
}

}  // namespace
}  // namespace molrun
