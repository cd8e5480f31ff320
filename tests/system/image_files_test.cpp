// Images as files in a shared store.
#include "support/json.hpp"
#include "system/images_fixture.hpp"

namespace molrun {
namespace {

class ImageFiles : public Images, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    Images::SetUp();
    if (!cannot_go_on()) serve_registry();
    if (cannot_go_on()) return;
    ASSERT_TRUE(exits(0, molrun({"run", "r.yaml", "--out", "base"})));
    for (const char* tag : {"/base:1", "/base:same"}) {
      ASSERT_TRUE(exits(0, podman_as_in("base", {"push", "--tls-verify=false", "--format=v2s2",
                                                 status("base").image.reference, registry + tag})));
    }
    write("home/config.yaml", "format: 1\nstore: " + (path() / "store").string());
    fs::remove(path() / "home/images");  // where other tests have left the same image
    use_runtime(GetParam());
  }

  [[nodiscard]] Strings args(const std::string& tag, const std::string& out) const {
    return {"run", "r.yaml", "--runtime", runtime, "--image", registry + "/base:" + tag, "--out", out};
  }
};
IN_RUNTIMES(ImageFiles, "apptainer", "enroot");

TEST_P(ImageFiles, AreConvertedOnceForAllRunsAndTagsAndCanBeRemoved) {
  Process first = start(args("1", "one"));
  Process second = start(args("1", "two"));
  EXPECT_EQ(first.wait() + second.wait() + start(args("same", "three")).wait(), 0) << read("background.log");
  EXPECT_THAT(split(read("background.log"), '\n'), Contains(HasSubstr("this happens once")).Times(1));
  EXPECT_EQ(status("three").image.id, status("base").image.id);
  const auto files = matching_paths(path() / "store/*/images/sha256-*");
  ASSERT_EQ(files.size(), 1);
  EXPECT_TRUE(exits(0, molrun({"run", "r.yaml", "--runtime", runtime, "--image", files[0]})));

  const Json listing = Json::parse(molrun({"list", "images", "--json", "--runtime", runtime}).out);
  for (const Json& image : listing["images"]) {
    if (!image.value("name", "").starts_with("base-")) continue;
    EXPECT_THAT(image.value("size", ""), HasSubstr(" MB"));
    EXPECT_TRUE(is_present(files[0]));
    EXPECT_TRUE(exits(0, molrun({"remove", "image", image["name"], "--runtime", runtime})));
  }
  EXPECT_TRUE(fs::is_empty(files[0].parent_path()));
}

TEST_P(ImageFiles, GetCondaPackagesOnAPulledBase) {
  write("home/containers/tools.yaml", "format: 1\nname: tools\nconda: [zstd]\nbase: " + registry + "/base:1");
  const Output output =
      molrun({"exec", "tools", "--runtime", runtime, "--", "sh", "-c", "zstd -V && command -v zstd"});
  EXPECT_TRUE(exits(0, output));
  EXPECT_THAT(output.out, testing::EndsWith("/opt/conda/bin/zstd\n"));
}

TEST_P(ImageFiles, AFailedImportLeavesNothing) {
  const Output output = molrun(args("absent", "out"));
  EXPECT_TRUE(exits(3, output));
  EXPECT_THAT(output.err, HasSubstr("cannot convert image"));
  EXPECT_THAT(matching_paths(path() / "store/*/images/.[!.]*"), IsEmpty());
  EXPECT_THAT(matching_paths(path() / "store/*/images/*"), IsEmpty());
}

TEST_F(Images, AFolderIsBuiltForTheGpusTarget) {
  ASSERT_TRUE(exits(0, molrun({"run", "r.yaml", "--out", "base"})));
  use_gpus(1);
  write("Vendor Recipe/Dockerfile", "FROM " + status("base").image.reference +
                                        "\nARG GPU_TARGET=none\nRUN echo $GPU_TARGET > /target # " +
                                        random_hex(8));
  recipe("steps: [{name: a, run: [cat, /target]}]");
  ASSERT_TRUE(exits(0, run({"--image", "Vendor Recipe", "--gpus", "1"})));
  EXPECT_EQ(read("out/logs/a.log"), "gfx908\n");
  remove_image_of("out");
}

TEST_F(Images, ANodesPodmanLoadsTheCopyThatTheLoginNodeShared) {
  use_cluster();
  if (cannot_go_on()) return;
  define_image("");
  write("home/config.yaml", "format: 1\nstore: " + (path() / "store").string());
  const Strings options{"--image", "mine", "--scheduler", "slurm"};
  ASSERT_TRUE(exits(0, run(options)));
  remove_image_of("out");
  fs::rename(path() / "out", path() / "first");
  EXPECT_THAT(run(options).err, AllOf(HasSubstr("loading image mine"), Not(HasSubstr("building"))));
  EXPECT_EQ(status().status, Status::succeeded);
  EXPECT_EQ(status().image.id, status("first").image.id);
  remove_image_of("out");
}

}  // namespace
}  // namespace molrun
