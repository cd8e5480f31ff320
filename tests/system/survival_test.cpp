// Being killed at any moment, and a disk that is full or closed.
#include <sys/mount.h>
#include <unistd.h>

#include <random>
#include <thread>

#include "execution/run_folder.hpp"
#include "helpers/server.hpp"
#include "host/processes.hpp"
#include "support/hash.hpp"
#include "support/time.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

class Survival : public SystemTest {
 protected:
  // At a moment within the time that the command has taken when left alone.
  void kill_midway(const Strings& args, double seconds) {
    Process process = start(args);
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::uniform_real_distribution(0.0, seconds)(random_)));
    process.signal(SIGKILL);
    process.wait();
  }

  double seconds_for(const Strings& args) {
    const Stopwatch watch;
    EXPECT_TRUE(exits(0, molrun(args)));
    return watch.seconds();
  }

  // A small file system of its own.
  void mount_disk(const char* options, unsigned long flags = 0) {
    fs::create_directories(path() / "disk");
    NEED(::mount("tmpfs", (path() / "disk").c_str(), "tmpfs", flags, options) == 0,
         "root, to mount a small disk");
  }

  void TearDown() override {
    SystemTest::TearDown();
    ::umount2((path() / "disk").c_str(), MNT_DETACH);
  }

  void describe_dataset(const TestServer& server) {
    for (int line = 0; line < 30'000; ++line) table += sha256(std::to_string(line));
    write("table", table);
    write("home/datasets/db.yaml", "format: 1\nname: db\nfiles: [table]\nsha256: " + sha256(table) +
                                       "\nurl: " + server.url("drops", "table"));
    recipe(R"(params: {data: {type: file, default: db}}
steps: [{name: a, run: [cmp, "{{data}}", ../table]}])");
  }

  std::string table;

 private:
  std::mt19937 random_{1};
};

class KilledRun : public Survival, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override { use_runtime(GetParam()); }
};
IN_RUNTIMES(KilledRun, "host", "podman");

TEST_P(KilledRun, KeepsWhatWasFinishedAndLeavesNothingBehind) {
  recipe(R"(steps:
  - {name: a, cpus: 1, run: [sh, -c, 'echo >> a-ran; echo 1 > a'], outputs: [a]}
  - {name: b, run: [sh, -c, 'echo half > b; sleep 0.02; echo whole > b'], outputs: [b]}
  - {name: c, run: [cp, b, c], outputs: [c]})");
  const double seconds = std::min(seconds_for(run_args()), 3.0);
  for (int round = 0; round < (runtime == "host" ? 130 : 20); ++round) {
    SCOPED_TRACE(round);
    remove_tree(path() / "out");
    kill_midway(run_args(), seconds);
    const RunFolder folder(path() / "out");
    const bool has_done_a = folder.holds_run() && step_statuses().starts_with("a:succeeded");
    ASSERT_TRUE(exits(0, folder.holds_run() ? molrun({"resume", "out"}) : run()));
    ASSERT_EQ(read("out/c"), "whole\n");
    ASSERT_TRUE(!has_done_a || read("out/a-ran") == "\n") << "it was run again";
    ASSERT_THAT(leftovers(), IsEmpty());
  }
  std::this_thread::sleep_for(
      std::chrono::seconds(6));  // for so long, a dead claim may be one that is starting
  ASSERT_TRUE(exits(0, molrun({"run", "r.yaml", "--runtime", runtime})));
  EXPECT_THAT(matching_paths(env["MOLRUN_LEASE_DIR"] + "/*"), IsEmpty());
}

TEST_F(Survival, ASubmissionThatIsKilledLeavesNoJobThatCancelDoesNotFind) {
  use_cluster();
  if (cannot_go_on()) return;
  recipe("gpus: 1\nsteps: [{name: a, gpus: 0, run: ['true']}, {name: b, run: ['true']}]");
  const Strings submit = run_args({"--site", "slurm", "--detach", "--sbatch-arg=--hold"});
  const double seconds = seconds_for(submit);
  for (int round = 0; round < 20; ++round) {
    SCOPED_TRACE(round);
    if (RunFolder(path() / "out").holds_run()) {
      ASSERT_TRUE(exits(0, molrun({"cancel", "out"})));
    }
    ASSERT_EQ(capture(command({"squeue", "--noheader"})).out, "");
    remove_tree(path() / "out");
    // From inside the cluster, since entering it forks.
    const double delay = seconds * round / 20;
    Strings argv{"timeout", "--foreground", "--signal=KILL", std::to_string(delay + 0.001), launcher.back()};
    append(argv, submit);
    capture(command(argv));
  }
}

TEST_F(Survival, ASweepLeavesAloneAPointThatIsBeingResumed) {
  recipe(R"(params: {n: {type: int}}
steps: [{name: a, run: ['true']}, {name: b, run: [sh, -c, 'echo >> started; until [ -e go ]; do sleep 0.1; done']}])");
  ASSERT_TRUE(exits(0, run({"--sweep", "n=1", "--until", "a"})));
  Process point = start({"resume", "out/points/0"});
  ASSERT_TRUE(wait_for_file(point, "out/points/0/started"));
  EXPECT_THAT(molrun({"resume", "out"}).err,
              testing::ContainsRegex("another molrun is at work on .*/points/0"));
  write("out/points/0/go", "");
  EXPECT_EQ(point.wait(), 0);
  EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_EQ(read("out/points/0/started"), "\n");
}

TEST_F(Survival, ADownloadOntoAFullDiskIsToldAndDoneOnceThereIsRoom) {
  mount_disk("size=6m");
  if (cannot_go_on()) return;
  const TestServer server(*this);
  describe_dataset(server);
  write("home/config.yaml", "format: 1\nstore: " + (path() / "disk").string());
  write("disk/ballast", std::string(5'500'000, 'x'));
  const Output output = run();
  EXPECT_TRUE(exits(3, output));
  EXPECT_THAT(output.err, HasSubstr("free"));
  fs::remove(path() / "disk/ballast");
  EXPECT_TRUE(exits(0, run()));
}

TEST_F(Survival, ADownloadThatIsKilledIsNeverTakenForWhole) {
  const TestServer server(*this);
  describe_dataset(server);
  const Strings prepare{"prepare", "r.yaml", "--runtime", "host"};
  const double seconds = seconds_for(prepare);
  for (int round = 0; round < 50; ++round) {
    SCOPED_TRACE(round);
    ASSERT_TRUE(exits(0, molrun({"remove", "dataset", "db"})));
    kill_midway(prepare, seconds);
    remove_tree(path() / "out");
    ASSERT_TRUE(exits(0, run()));
  }
}

// The image has a shell and little else, so that twenty imports take no longer than one of a real image.
class KilledImport : public Survival, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    NEED(is_installed("podman") && is_present("/bin/busybox"), "Podman and busybox-static");
    use_runtime(GetParam());
    const fs::path folder =
        write("home/containers/small/image.yaml", "format: 1\nname: small\ncontainerfile: Containerfile")
            .parent_path();
    write(folder / "Containerfile",
          "FROM scratch\nCOPY sh /bin/sh\nCOPY sh /bin/true\nCOPY Containerfile /etc/\nENV FOR=" + runtime);
    fs::copy_file("/bin/busybox", folder / "sh");
    write("home/config.yaml", "format: 1\nstore: " + (path() / "store").string());
    fs::remove(path() / "home/images");
    make_folders(env["TMPDIR"] = path() / "tmp");
    recipe("steps: [{name: a, run: [sh, -c, 'echo $FOR']}]");
  }
};
IN_RUNTIMES(KilledImport, "podman", "apptainer", "enroot");

TEST_P(KilledImport, IsNeverTakenForWholeAndTheNextClearsUpAfterIt) {
  const Strings prepare{"prepare", "r.yaml", "--runtime", runtime, "--image", "small"};
  const fs::path images = path() / "store" / user_name(::geteuid()) / "images";
  const auto sizes = [&] {
    std::vector<std::int64_t> bytes;
    for (const fs::path& link : matching_paths(images / "small-*")) bytes.push_back(bytes_in(link) / 10'000);
    return bytes;
  };
  ASSERT_TRUE(exits(0, molrun(prepare)));  // Podman builds it
  const std::vector<std::int64_t> whole = sizes();
  remove_tree(images);
  const double seconds = seconds_for(prepare);
  for (int round = 0; round < 20; ++round) {
    SCOPED_TRACE(round);
    remove_tree(images);
    kill_midway(prepare, seconds);
    ASSERT_TRUE(exits(0, molrun(prepare)));
    ASSERT_EQ(sizes(), whole);
    remove_tree(path() / "out");
    ASSERT_TRUE(exits(0, run({"--image", "small"})));
    ASSERT_EQ(read("out/logs/a.log"), runtime + "\n");
  }
  ASSERT_TRUE(eventually([&] { return marked_processes("TMPDIR", env["TMPDIR"]).empty(); }));
  remove_tree(images);
  ASSERT_TRUE(exits(0, molrun(prepare)));
  EXPECT_EQ(bytes_in(path() / "tmp"), 0);
}

TEST_F(Survival, AFullDiskIsToldAndTheRunResumesWhenThereIsRoom) {
  mount_disk("size=1m");
  if (cannot_go_on()) return;
  recipe(
      "steps: [{name: a, run: [sh, -c, 'echo >> ran']}, {name: b, run: [sh, -c, '[ -e filled ] || { touch "
      "filled; cat /dev/zero > ../ballast; }']}]");
  const Output output = molrun({"run", "r.yaml", "--runtime", "host", "--out", "disk/out"});
  EXPECT_NE(output.exit_code, 0);
  EXPECT_THAT(output.err, HasSubstr("free some space"));
  EXPECT_EQ(status("disk/out").steps.at(0).status, Status::succeeded);
  fs::remove(path() / "disk/ballast");
  EXPECT_TRUE(exits(0, molrun({"resume", "disk/out"})));
  EXPECT_EQ(read("disk/out/ran"), "\n");
}

TEST_F(Survival, WithAStoreThatIsReadOnlyTheUserGetsACopyOfTheirOwn) {
  mount_disk("size=1m", MS_RDONLY);
  if (cannot_go_on()) return;
  const TestServer server(*this);
  describe_dataset(server);
  write("home/config.yaml", "format: 1\nstore: " + (path() / "disk").string());
  EXPECT_TRUE(exits(0, run()));
}

TEST_F(Survival, AStepThatPrintsAGigabyteDoesNotGrowMolrun) {
  recipe(R"(steps:
  - {name: loud, run: [sh, -c, 'yes some words, and 7 more | head -c 500M; head -c 500M /dev/zero; echo; echo total 9'], metrics: {total: {pattern: '^total (\d+)'}}}
  - {name: wait, run: [sh, -c, 'touch started; until [ -e go ]; do sleep 0.1; done']})");
  Process process = start(run_args());
  ASSERT_TRUE(wait_for_file(process, "out/started"));
  const auto peak = Pattern(R"(VmHWM:\s+(\d+) kB)")
                        .find_in(read_file("/proc/" + std::to_string(process.pid()) + "/status"));
  write("out/go", "");
  EXPECT_EQ(process.wait(), 0);
  EXPECT_LT(std::stoi(peak.value()), 30'000);
}

TEST_F(Survival, AListOfRunsReadsOnlyTheHeadOfOneThatHasEnded) {
  recipe("headline: all is well\nsteps: [{name: a, run: ['true']}]");
  ASSERT_TRUE(exits(0, run()));
  write("out/state/sessions/1/session.json", "damaged");
  EXPECT_THAT(molrun({"list", "runs"}).out, testing::ContainsRegex("r +succeeded +all is well +/.*/out"));
}

}  // namespace
}  // namespace molrun
