// Getting images, and getting Podman to start them.
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/hash.hpp"
#include "system/images_fixture.hpp"

namespace molrun {
namespace {

TEST_F(Images, TwoRunsThatStartTogetherBuildOnce) {
  define_image("RUN sleep 2\nUSER 1234\nENTRYPOINT [\"false\"]");
  Process first = start({"run", "r.yaml", "--image", "mine", "--out", "one"});
  Process second = start({"run", "r.yaml", "--image", "mine", "--out", "two"});
  EXPECT_EQ(first.wait(), 0) << read("background.log");
  EXPECT_EQ(second.wait(), 0) << read("background.log");
  const Strings said = split(read("background.log"), '\n');
  EXPECT_THAT(said, Contains(HasSubstr("building image mine")).Times(1));
  EXPECT_EQ(status("one").image.id, status("two").image.id);
  remove_image_of("one");
}

TEST_F(Images, AFailedBuildShowsItsErrorAndCanBeResumed) {
  define_image("RUN echo 'E: no such package' && false");
  const Output output = run({"--image", "mine"});
  EXPECT_TRUE(exits(3, output));
  EXPECT_THAT(output.err, AllOf(HasSubstr("cannot build image mine"), HasSubstr("| E: no such package")));
  define_image("");
  EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
  remove_image_of("out");
}

TEST_F(Images, CtrlCDuringABuildLeavesNothingRunning) {
  const std::string mark = random_hex(12);
  define_image("RUN env BUILD=" + mark + " sleep 600");
  Process process = start(run_args({"--image", "mine"}));
  ASSERT_TRUE(eventually([&] { return !marked_processes("BUILD", mark).empty() || process.poll(); }));
  const auto containers = [&] {
    return words(podman_as_in("out", {"ps", "--all", "--external", "--quiet"}).out);
  };
  const Strings before = containers();
  process.signal(SIGINT);
  EXPECT_EQ(process.wait(), 130);
  EXPECT_EQ(status().status, Status::cancelled);
  EXPECT_THAT(marked_processes("BUILD", mark), IsEmpty());
  EXPECT_THAT(containers(), Not(testing::IsSupersetOf(before)));
}

TEST_F(Images, ABuildOutlivesKillNineAndIsNotRepeated) {
  const std::string mark = random_hex(12);
  define_image("RUN env BUILD=" + mark + " sleep 2");
  Process process = start(run_args({"--image", "mine"}));
  ASSERT_TRUE(eventually([&] { return !marked_processes("BUILD", mark).empty() || process.poll(); }));
  process.signal(SIGKILL);
  process.wait();
  const Output output = molrun({"resume", "out"});
  EXPECT_TRUE(exits(0, output));
  EXPECT_THAT(output.err, Not(HasSubstr("building image")));
  remove_image_of("out");
}

TEST_F(Images, OfflineRefusesAPull) {
  const Output output = run({"--image", "registry.invalid/app:1"});
  EXPECT_TRUE(exits(3, output));
  EXPECT_THAT(output.err, HasSubstr("MOLRUN_OFFLINE forbids pulling"));
}

TEST_F(Images, ArePulledFromARegistry) {
  serve_registry();
  if (cannot_go_on()) return;
  const std::string reference = registry + "/base:1";
  ASSERT_TRUE(exits(0, run()));
  ASSERT_TRUE(
      exits(0, podman_as_in("out", {"push", "--tls-verify=false", status().image.reference, reference})));
  write("home/containers/pulled.yaml", "format: 1\nname: pulled\nreference: " + reference);
  const Output output = molrun({"run", "r.yaml", "--image", "pulled", "--out", "pulled"});
  EXPECT_TRUE(exits(0, output));
  EXPECT_THAT(output.err, HasSubstr("pulling " + reference));
  EXPECT_EQ(status("pulled").image.id, status().image.id);
  remove_image_of("pulled");
}

// For root this is also the test of rootless Podman, in an account that has never used it.
TEST_F(Images, AreBootstrappedWhereNoRegistryAnswersAndTheUserOwnsTheOutputs) {
  uid_t user = ::geteuid();
  const ReservedPort silent;
  write("home/containers/base.yaml",
        "format: 1\nname: base\nbootstrap: bookworm\nreference: " + silent.address() + "/base:1");
  if (user == 0) {
    const std::string name = variable(own_environment(), "MOLRUN_TEST_USER");
    const passwd* account = ::getpwnam(name.c_str());
    NEED(account != nullptr, "an ordinary account, named by MOLRUN_TEST_USER");
    user = account->pw_uid;
    ASSERT_TRUE(
        exits(0, capture({{"cmake", "--install", build_folder(), "--prefix", path() / "installed"}})));
    for (const char* store : {"home/podman", "home/images"}) fs::remove(path() / store);
    ASSERT_TRUE(exits(0, capture({{"chown", "-R", name, path()}})));
    env["HOME"] = account->pw_dir;
    env["XDG_RUNTIME_DIR"] = "/run/user/0";  // as after su
    launcher = {"setpriv",
                "--reuid",
                name,
                "--regid",
                std::to_string(account->pw_gid),
                "--init-groups",
                "installed/bin/molrun"};
  }
  // As unpacking an archive would.
  recipe("steps: [{name: a, run: [sh, -c, 'touch made; chown 1000:1000 made']}]");
  const Output output = run({"--image", "base"});
  ASSERT_TRUE(exits(0, output));
  EXPECT_THAT(output.err, HasSubstr("no registry gave " + silent.address() + "/base:1: bootstrapping"));
  struct stat made {};
  ::stat((path() / "out/made").c_str(), &made);
  EXPECT_EQ(made.st_uid, user);

  recipe(R"(steps: [{name: a, run: [sh, -c, 'trap "touch saved; exit" TERM; touch started; sleep 600']}])");
  Process process = start({"resume", "out"});
  ASSERT_TRUE(wait_for_file(process, "out/started"));
  process.signal(SIGINT);
  EXPECT_EQ(process.wait(), 130);
  EXPECT_TRUE(is_present(path() / "out/saved"));
  if (user == ::geteuid()) remove_image_of("out");
}

TEST_F(Images, DockersClientAlsoWorksWithPodmansService) {
  NEED(is_installed("docker"), "docker");
  ASSERT_TRUE(exits(0, run()));
  // The service takes from a file what molrun gives Podman as options.
  const Strings argv = status().steps.at(0).argv;
  Strings limits;
  for (const std::string& option : argv) {
    if (option.starts_with("--ulimit=")) limits.push_back('"' + option.substr(9) + '"');
  }
  Strings serve{
      "env",
      "CONTAINERS_CONF=" +
          write("service.conf", "[containers]\ndefault_ulimits = [" + join(limits, ", ") + "]\n").string()};
  serve.insert(serve.end(), argv.begin(), std::ranges::find(argv, "run"));
  append(serve, {"system", "service", "--time=0", env.at("DOCKER_HOST")});
  Process service(command(serve), {});
  ASSERT_TRUE(wait_for_file(service, "docker.sock"));
  EXPECT_TRUE(exits(0, molrun({"run", "r.yaml", "--runtime", "docker", "--out", "served"})));
  service.signal(SIGTERM);
  service.wait();
  EXPECT_TRUE(is_present(path() / "served/made"));
}

using PodmanSetUp = Images;

TEST_F(PodmanSetUp, ABrokenOneIsWorkedRoundWithoutEditingIt) {
  NEED(!is_present("/run/systemd/system") && ::geteuid() == 0, "root on a machine without systemd");
  const std::string configuration = "[engine]\ncgroup_manager = \"systemd\"\n";
  env["CONTAINERS_CONF"] = write("containers.conf", configuration);
  ASSERT_TRUE(exits(0, run()));
  EXPECT_THAT(status().steps[0].argv, Contains("--cgroup-manager=cgroupfs"));
  EXPECT_EQ(read("containers.conf"), configuration);
}

TEST_F(PodmanSetUp, WhatNoOptionCuresGetsItsFixNamed) {
  env["CONTAINERS_CONF"] = write("containers.conf", "[containers]\ninit_path = \"/absent/catatonit\"\n");
  const Output output = run();
  EXPECT_TRUE(exits(3, output));
  EXPECT_THAT(output.err,
              AllOf(HasSubstr("Podman cannot start a container"), HasSubstr("apt install catatonit")));
}

}  // namespace
}  // namespace molrun
