#include "bench/scale_tables.hpp"

#include <array>
#include <ctime>
#include <list>
#include <map>
#include <thread>

#include "bench/timing.hpp"
#include "helpers/machines.hpp"
#include "helpers/sandbox.hpp"
#include "report/terminal.hpp"
#include "support/console.hpp"
#include "support/json.hpp"

namespace molrun {
namespace {

Table table_of_steps() {
  constexpr int repeats = 3;
  Sandbox box;
  std::map<int, Samples> times;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for (const int steps : {100, 1000}) {
      std::string body = "steps:\n";
      for (int step = 0; step < steps; ++step) {
        body += fmt::format("  - {{name: s{}, run: ['true']}}\n", step);
      }
      box.recipe(body);
      times[steps].push_back(
          milliseconds(box.command({box.launcher.front(), "run", "r.yaml", "--runtime", "host"})));
    }
  }
  const double ratio = dispersion_of(times[1000]).median / dispersion_of(times[100]).median;
  return {{"", "median", fmt::format("range of {}", repeats), "target"},
          {timing_row("100 trivial steps on the host", times[100]),
           timing_row("1,000 trivial steps on the host", times[1000]),
           {"  times as long", fmt::format("{:.1f}", ratio), "", "at most 12"}}};
}

// A molrun that was started in the background, and its run's folder.
struct BackgroundRun {
  Process process;
  fs::path folder;
  double cpu_seconds = 0;  // when last looked at
};

double cpu_seconds_of(const Process& process) {
  clockid_t clock{};
  timespec time{};
  if (::clock_getcpuclockid(process.pid(), &clock) != 0 || ::clock_gettime(clock, &time) != 0) return 0;
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// Over half a minute, the CPU time of the runs that are still waiting at its end.
Strings waiters_row(const std::string& what, std::list<BackgroundRun>& runs, const Sandbox& box) {
  for (BackgroundRun& run : runs) run.cpu_seconds = cpu_seconds_of(run.process);
  const Stopwatch watch;
  std::this_thread::sleep_for(std::chrono::seconds(30));
  double seconds = 0;
  int waiting = 0;
  for (BackgroundRun& run : runs) {
    if (is_present(run.folder / "started")) continue;
    if (run.process.poll()) fail(Fault::work, "a waiting run has ended", "", box.read("background.log"));
    seconds += cpu_seconds_of(run.process) - run.cpu_seconds;
    ++waiting;
  }
  return {what, std::to_string(waiting), fmt::format("{:.1f} %", 100 * seconds / watch.seconds()),
          "under 10 %"};
}

Table table_of_waiters() {
  Sandbox box;
  box.env["MOLRUN_SYSROOT"] = box / "root";
  add_gpu(box / "root", 0);
  add_devices(box / "root", 1);
  box.recipe(
      "params: {seconds: {default: 1}}\n"
      "steps: [{name: a, run: [sh, -c, 'touch started; exec sleep $0', '{{seconds}}']}]");
  std::list<BackgroundRun> runs;
  for (int number = 0; number <= 200; ++number) {
    const fs::path folder = box / fmt::format("run-{}", number);
    runs.push_back({box.start({"run", "r.yaml", "--runtime", "host", "--gpus", "1", "--out", folder,
                               "--seconds", number == 0 ? "3600" : "1"}),
                    folder});
    const auto is_in_place = [&] {
      return is_present(folder / "started") || contains(box.read(folder / "run.json"), "in the queue");
    };
    eventually([&] { return is_in_place() || runs.back().process.poll(); });
    if (!is_in_place()) fail(Fault::work, "a run did not join the queue", "", box.read("background.log"));
  }
  Table table{{"runs that wait for one GPU", "runs", "of a core, in all", "target"},
              {waiters_row("while it stays held", runs, box)}};
  runs.front().process.signal(SIGTERM);
  table.rows.push_back(waiters_row("while each holds it for a second", runs, box));
  for (BackgroundRun& run : runs) {
    if (!run.process.poll()) run.process.signal(SIGTERM);
  }
  for (BackgroundRun& run : runs) run.process.wait();
  return table;
}

// One molrun in a sandbox of its own, and its times so far.
class TimedMolrun {
 public:
  explicit TimedMolrun(std::string program) : program_(std::move(program)) {
    box_.recipe("steps: [{name: only, run: ['true']}]");
    for (const std::string runtime : {"podman", "host"}) {
      milliseconds(box_.command({program_, "run", "r.yaml", "--runtime", runtime, "--out", runtime}));
      bare_[runtime] =
          Json::parse(box_.read(runtime + "/run.json")).at("steps").at(0).at("argv").get<Strings>();
    }
  }

  void time_once() {
    times["plan gromacs-bench"].push_back(milliseconds(box_.command({program_, "plan", "gromacs-bench"})));
    for (const auto& [runtime, argv] : bare_) {
      const double bare = milliseconds(box_.command(argv));
      times["added to a step's bare command, " + runtime].push_back(
          milliseconds(box_.command({program_, "run", "r.yaml", "--runtime", runtime})) - bare);
    }
  }

  std::map<std::string, Samples> times;

 private:
  Sandbox box_;
  std::string program_;
  std::map<std::string, Strings> bare_;  // the step's own command, by runtime
};

Table table_beside(const fs::path& baseline) {
  constexpr int repeats = 30;
  TimedMolrun own(build_folder() / "molrun");
  TimedMolrun other(baseline);
  const std::array both{&own, &other};
  // Which goes first alternates, so that neither always finds the caches warm.
  for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
    both.at(repeat % 2)->time_once();
    both.at(1 - repeat % 2)->time_once();
  }
  Table table{{"", "median", fmt::format("range of {}", repeats), "target"}};
  for (const auto& [what, samples] : own.times) {
    table.rows.push_back(timing_row(what, samples, "no more than the baseline"));
    table.rows.push_back(timing_row("  baseline", other.times.at(what)));
  }
  return table;
}

}  // namespace

void print_scale_tables() {
  const std::string baseline = variable(own_environment(), "MOLRUN_BENCH_BASELINE");
  if (!baseline.empty()) {
    require_file(baseline);
    say("timing molrun beside the baseline, " + baseline);
    fmt::print("\n{}", render_table(table_beside(absolute_path(baseline))));
  }
  say("queueing 200 runs for one GPU");
  fmt::print("\n{}", render_table(table_of_waiters()));
  say("running recipes of 100 and 1,000 steps");
  fmt::print("\n{}", render_table(table_of_steps()));
}

}  // namespace molrun
