// Runs of several users on one machine's GPUs.
#include <fmt/core.h>

#include <list>

#include "helpers/machines.hpp"
#include "support/json.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

// It locks a file for each GPU that it can see. The lock lasts until the step's last process is gone.
constexpr const char* witness = R"sh(
  trap '' TERM
  court=$1
  if [ -n "$ROCR_VISIBLE_DEVICES" ]; then
    minors=$(for index in $(echo "$ROCR_VISIBLE_DEVICES" | tr , ' '); do echo $((128 + index)); done)
  else
    minors=$(ls /dev/dri | tr -dc '0-9\n')
  fi
  descriptor=3
  for minor in $minors; do
    eval "exec $descriptor<\"\$court/$minor\""
    flock --nonblock $descriptor || echo "$minor" >> clashes
    descriptor=$((descriptor + 1))
  done
  echo $minors > draft; mv draft seen
  (until [ -e go ]; do sleep 0.05; done; sleep 0.8; touch finished)
)sh";

struct Contender {
  std::string folder;
  int gpus = 0;
  std::string victims;  // m for molrun, s for the supervisor, c for the client
  Process process;
  bool released = false;
};

class Leases : public SystemTest {
 protected:
  void release(Contender& run) {
    if (run.released || !is_present(path() / run.folder / "seen")) return;
    const int supervisor = child_of(run.process.pid());
    const std::map<char, int> pids{{'m', run.process.pid()}, {'s', supervisor}, {'c', child_of(supervisor)}};
    // Frozen first, or the survivors would react to the first death.
    for (const int signal : {SIGSTOP, SIGKILL}) {
      for (const char victim : run.victims) ::kill(pids.at(victim), signal);
    }
    write(run.folder + "/go", "");
    run.released = true;
  }

  Json gpus_json() { return Json::parse(molrun({"gpus", "--json"}).out); }
};

TEST_F(Leases, ThirtyRunsOfFourUsersNeverShareAGpuWhoeverIsKilled) {
  NEED_SAMPLES();
  use_runtime("docker");
  if (cannot_go_on()) return;
  unpack_capture("kfd-mi210", path() / "root");
  env["MOLRUN_SYSROOT"] = path() / "root";
  add_devices(path() / "root", 8);
  for (int minor = 128; minor < 136; ++minor) write(fmt::format("court/{}", minor), "");
  write("witness.sh", witness);
  recipe(R"(files: [witness.sh]
params: {court: {type: directory, default: court}}
steps: [{name: a, run: [sh, "{{recipe.dir}}/witness.sh", "{{court}}"]}])");

  // Each runtime meets each way of dying.
  const Strings victims{"m", "s", "c", "ms", "msc", "", "", "", "", ""};
  std::list<Contender> runs;
  for (unsigned number = 0; number < 30; ++number) {
    const std::string name = number < 10 ? "podman" : number % 2 == 0 ? "docker" : "host";
    if (name != "podman") become(61001 + number % 3);
    const std::string folder = fmt::format("run-{}", number);
    const int gpus = 1 + static_cast<int>(number % 4);
    runs.push_back(
        {folder, gpus, victims[number < 10 ? number : (number - 10) / 2],
         start({"run", "r.yaml", "--runtime", name, "--gpus", std::to_string(gpus), "--out", folder})});
  }
  ASSERT_TRUE(eventually([&] {
    for (Contender& run : runs) release(run);
    return std::ranges::all_of(runs, [](Contender& run) { return run.process.poll().has_value(); });
  })) << read("background.log");

  for (Contender& run : runs) {
    EXPECT_EQ(read(run.folder + "/clashes"), "") << run.folder;
    EXPECT_EQ(words(read(run.folder + "/seen")).size(), run.gpus) << run.folder;
    EXPECT_EQ(run.process.wait() == 0, run.victims.empty()) << run.folder;
  }
  // It gets all eight only once every lease has ended.
  EXPECT_TRUE(exits(0, molrun({"exec", "debian", "--runtime", "host", "--gpus", "8", "--", "true"})));
}

TEST_F(Leases, AWaitingRunShowsItsPlaceAndCanBeCancelled) {
  use_gpus(1);
  recipe("steps: [{name: a, run: [sh, -c, 'touch started; until [ -e go ]; do sleep 0.02; done']}]");
  std::list<Process> runs;
  for (const std::string folder : {"first", "second", "third"}) {
    runs.push_back(start({"run", "r.yaml", "--runtime", "host", "--gpus", "1", "--out", folder}));
    ASSERT_TRUE(eventually([&] {
      return is_present(path() / folder / "started") ||
             contains(read(folder + "/run.json"), "in the queue") || runs.back().poll();
    }));
  }
  EXPECT_EQ(status("third").status, Status::queued);
  EXPECT_THAT(read("background.log"), HasSubstr("waiting for 1 GPU: number 2 in the queue"));
  EXPECT_EQ(gpus_json()["gpus"][0]["lease"]["run"], status("first").id);
  EXPECT_EQ(gpus_json()["queue"][1]["run"], status("third").id);

  EXPECT_TRUE(exits(0, molrun({"cancel", "second"})));
  for (const char* file : {"third/go", "first/go"}) write(file, "");
  std::vector<int> codes;
  std::ranges::transform(runs, std::back_inserter(codes), &Process::wait);
  EXPECT_THAT(codes, ElementsAre(0, 143, 0));
  EXPECT_TRUE(fs::is_empty(path() / "leases"));
}

TEST_F(Leases, StepsOfOneRunTakeTurnsOnItsGpus) {
  use_gpus(4);
  recipe(R"(steps:
  - {name: a, gpus: 1, run: [sh, -c, 'touch a; until [ -e b ]; do sleep 0.02; done; sleep 0.3; rm a']}
  - {name: b, gpus: 1, needs: [], run: [touch, b]}
  - {name: both, needs: [], run: [test, '!', -e, a]})");
  ASSERT_TRUE(exits(0, run({"--gpus", "2"})));
  const Record record = status();
  EXPECT_NE(record.steps[0].gpus.at(0).index, record.steps[1].gpus.at(0).index);
  EXPECT_EQ(record.steps[2].gpus.size(), 2);
}

}  // namespace
}  // namespace molrun
