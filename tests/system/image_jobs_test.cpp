// On a cluster, images are got in jobs of their own.
#include "system/images_fixture.hpp"

namespace molrun {
namespace {

// A cluster whose registry has an image of two layers, of which the second deletes files and sets a variable.
class ImageJobs : public Images {
 protected:
  void SetUp() override {
    Images::SetUp();
    if (!cannot_go_on()) use_cluster();
    if (!cannot_go_on()) serve_registry();
    if (cannot_go_on()) return;
    NEED(is_installed("apptainer") && is_installed("busybox"), "Apptainer and BusyBox");
    ASSERT_TRUE(exits(0, molrun({"run", "r.yaml", "--out", "base"})));
    fs::copy_file(find_program("busybox", env["PATH"]).value(), write("context/Containerfile", R"(FROM scratch
COPY busybox /bin/
RUN ["/bin/busybox", "sh", "-c", "/bin/busybox --install -s /bin; mkdir -p /tmp /old/a /kept; touch /old/a/x /kept/gone /kept/stays"]
RUN rm -r /old /kept/gone; mkdir /old; touch /old/new
ENV GREETING="it's here")")
                                                                        .parent_path() /
                                                                    "busybox");
    image = registry + "/small:1";
    const Strings argv = status("base").steps.at(0).argv;
    Strings build{"build", "--layers", "--network=host", "--format=docker", "--tag=" + image, "context"};
    std::ranges::copy_if(argv, std::inserter(build, build.begin() + 1),
                         [](const std::string& word) { return word.starts_with("--ulimit"); });
    ASSERT_TRUE(exits(0, podman_as_in("base", build)));
    ASSERT_TRUE(exits(0, podman_as_in("base", {"push", "--tls-verify=false", image})));
    ASSERT_TRUE(exits(0, podman_as_in("base", {"rmi", image})));
    fs::remove(path() / "home/images");
    describe_site("{}");
    recipe(R"(steps: [{name: a, run: [sh, -c, 'echo $GREETING /old/* /kept/*']}])");
    runtime = "apptainer";
  }

  void describe_site(const std::string& cluster) {
    env["MOLRUN_SITE"] =
        write("site.yaml", "format: 1\nname: lab\nruntime: host\nscheduler: slurm\ncluster: " + cluster);
  }

  Output submit(const std::string& out, const Strings& more = {}) {
    Strings args{"run", "r.yaml", "--runtime", runtime, "--image", image, "--out", out};
    append(args, more);
    return molrun(args);
  }

  void set_partition(const std::string& state) {
    ASSERT_TRUE(exits(0, capture(command({"scontrol", "update", "PartitionName=batch", "State=" + state}))));
  }

  Strings queued_names() { return words(capture(command({"squeue", "--noheader", "--format=%j"})).out); }

  std::string image;
};

TEST_F(ImageJobs, OneServesAllRunsAndGoesWithTheLastOfThem) {
  const Strings plan{"plan", "r.yaml", "--runtime", runtime, "--image", image};
  EXPECT_THAT(molrun(plan).out, testing::ContainsRegex("image +8 CPUs +gets image .*\n +1 +image +8 CPUs"));
  set_partition("DOWN");
  for (const char* out : {"one", "two", "three"}) ASSERT_TRUE(exits(0, submit(out, {"--detach"})));
  EXPECT_THAT(queued_names(), Contains(testing::StartsWith("molrun-image-")).Times(1));
  EXPECT_THAT(molrun({"status", "two"}).out, HasSubstr("it gets image"));
  EXPECT_THAT(matching_paths(path() / "home/images/*"), IsEmpty());

  ASSERT_TRUE(exits(0, molrun({"cancel", "one"})));
  ASSERT_TRUE(exits(0, molrun({"cancel", "three"})));
  EXPECT_EQ(queued_names().size(), 2) << "the image job, and that of the run which is left";
  ASSERT_TRUE(exits(0, molrun({"cancel", "two"})));
  EXPECT_THAT(queued_names(), IsEmpty());

  ASSERT_TRUE(exits(0, molrun({"resume", "one", "--detach"})));
  ASSERT_TRUE(exits(0, molrun({"resume", "two", "--detach"})));
  fs::remove_all(path() / "one");
  set_partition("UP");
  EXPECT_TRUE(exits(0, molrun({"logs", "two", "--follow"})));
  EXPECT_EQ(read("two/logs/a.log"), "it's here /old/new /kept/stays\n");
  EXPECT_THAT(molrun(plan).out, Not(HasSubstr("gets image")));
}

TEST_F(ImageJobs, AFailureIsThatOfEveryRunThatWaited) {
  image = registry + "/absent:1";
  recipe("params: {n: {default: 1}}\nsteps: [{name: a, run: ['true']}]");
  set_partition("DOWN");
  ASSERT_TRUE(exits(0, submit("sweep", {"--sweep", "n=1..3", "--detach"})));
  set_partition("UP");
  const Output output = submit("out");
  EXPECT_TRUE(exits(3, output));
  EXPECT_THAT(output.err, HasSubstr("cannot convert image"));
  for (const char* out : {"out", "sweep"}) {
    EXPECT_EQ(status(out).reason, "machine");
    EXPECT_THAT(status(out).error.value_or(Problem{}).message, HasSubstr("cannot convert image"));
  }
}

TEST_F(ImageJobs, TheSpaceOnTheNodeIsCheckedFirst) {
  make_folders(path() / "small");
  ASSERT_TRUE(exits(0, capture(command({"mount", "-t", "tmpfs", "-o", "size=1M", "small", "small"}))));
  describe_site("{scratch: '" + (path() / "small/$USER").string() + "'}");
  const Output output = submit("out");
  EXPECT_TRUE(exits(3, output));
  EXPECT_THAT(output.err, testing::ContainsRegex("needs about .* in .*/small/root, which has"));
  capture(command({"umount", "small"}));
}

TEST_F(ImageJobs, PrepareWaitsForOne) {
  const Output output = molrun({"prepare", "r.yaml", "--runtime", runtime, "--image", image});
  EXPECT_TRUE(exits(0, output));
  EXPECT_THAT(output.err, testing::ContainsRegex("getting image .* on n[12]"));
  EXPECT_THAT(submit("out").err, Not(HasSubstr("gets image")));
}

TEST_F(ImageJobs, NodesWithoutANetworkConvertWhatTheLoginNodeHasDownloaded) {
  describe_site("{network: false}");
  Strings runtimes{"apptainer", "podman"};
  if (is_installed("enroot")) runtimes.emplace_back("enroot");
  set_partition("DOWN");
  for (const std::string& name : runtimes) {
    runtime = name;
    ASSERT_TRUE(exits(0, submit(name, {"--detach"})));
  }
  fs::remove_all(path() / "layers");  // the registry's
  set_partition("UP");
  for (const std::string& name : runtimes) EXPECT_TRUE(exits(0, molrun({"logs", name, "--follow"})));
  for (const std::string& name : runtimes) {
    EXPECT_EQ(read(name + "/logs/a.log"), "it's here /old/new /kept/stays\n") << name;
    EXPECT_EQ(status(name).image.id, status("podman").image.id);
  }
  EXPECT_THAT(matching_paths(path() / "home/image-jobs/*/download"), IsEmpty());
  remove_image_of("podman");
}

}  // namespace
}  // namespace molrun
