#include "runtimes/runtime.hpp"

#include "helpers/testing.hpp"

namespace molrun {
namespace {

TEST(RuntimeList, EachEntryAgreesWithItsClass) {
  const Scratch home;
  for (const RuntimeKind& kind : runtime_kinds()) {
    const auto runtime = make_runtime(kind.name, {{"MOLRUN_HOME", home.path()}});
    const bool has_store = runtime->images() != nullptr;
    EXPECT_EQ(kind.has_containers, has_store || kind.image_format != nullptr) << kind.name;
    EXPECT_TRUE(has_store || !kind.builds_images) << kind.name;
    EXPECT_TRUE(kind.inside_step.empty() || !runtime_kind(kind.inside_step).needs_slurm) << kind.name;
  }
  EXPECT_EQ(containerless_runtime(), "host");
}

TEST(RuntimeList, SaysWhichRuntimesStartAFile) {
  EXPECT_EQ(check_image_file(runtime_kind("pyxis"), "a.sqsh"), "");
  EXPECT_THAT(check_image_file(runtime_kind("apptainer"), "a.sqsh"), HasSubstr("does not set the variables"));
  EXPECT_THAT(complaint_of([] { check_image_file(runtime_kind("podman"), "a.sqsh"); }),
              HasSubstr("add --runtime enroot or pyxis"));
  EXPECT_THAT(complaint_of([] { check_image_file(runtime_kind("enroot"), "a.img"); }),
              HasSubstr("name a .sif or .sqsh file"));
}

// Enroot has no package, so its commands are checked here as well as in the system tests.
TEST(SquashfsFormat, PullsWithEnrootAndPutsAFolderFirstOnEveryPath) {
  const ImageFormat& format = *find_image_format(".sqsh");
  EXPECT_THAT(format.pull({.reference = "127.0.0.1:5000/a/b:1"}, "b.sqsh").argv,
              ElementsAre("enroot", "import", "--output", "b.sqsh", "docker://127.0.0.1:5000#a/b:1"));
  const Scratch root;
  const auto in_image = [&](const fs::path& path) { return root / path; };
  format.complete_root(in_image, {"A=1", "PATH=/own"});
  format.prepend_to_path(in_image, "/first");
  EXPECT_THAT(read_file(root / "etc/environment"), AllOf(testing::StartsWith("PATH=/first:/usr/"),
                                                         testing::EndsWith("\nA=1\nPATH=/first:/own\n")));
}

}  // namespace
}  // namespace molrun
