// What molrun costs on top of the container that it starts, beside Snakemake doing the same.
#include <fmt/core.h>

#include <thread>

#include "bench/exit_code.hpp"
#include "bench/scale_tables.hpp"
#include "bench/timing.hpp"
#include "execution/record.hpp"
#include "helpers/sandbox.hpp"
#include "report/terminal.hpp"
#include "support/console.hpp"

namespace molrun {
namespace {

constexpr int rounds = 30;

double peak_megabytes(const std::string& pid) {
  const std::string status = read_if_readable("/proc/" + pid + "/status").value_or("");
  const std::size_t at = status.find("VmHWM:");
  return at == std::string::npos ? 0 : std::stod(status.substr(at + 6)) * 1024 / 1e6;
}

// Of molrun and of its supervisor. The kernel's own figure for a child would count Podman in.
std::pair<double, double> peak_memory(Sandbox& box) {
  Process run = box.start({"run", "gromacs-bench", "--steps", "200"});
  const std::string pid = std::to_string(run.pid());
  std::pair<double, double> peaks;
  while (!run.poll()) {
    peaks.first = std::max(peaks.first, peak_megabytes(pid));
    for (const std::string& child :
         words(read_if_readable(fmt::format("/proc/{0}/task/{0}/children", pid)).value_or(""))) {
      if (read_if_readable("/proc/" + child + "/comm") == "step-supervisor\n") {
        peaks.second = std::max(peaks.second, peak_megabytes(child));
      }
    }
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  if (run.wait() != 0) fail(Fault::work, "gromacs-bench failed", "", box.read("background.log"));
  return peaks;
}

void measure() {
  Sandbox box;
  const std::string program = box.launcher.front();
  box.write("r.yaml", "format: 1\nname: one-step\nimage: gromacs\nsteps: [{name: only, run: ['true']}]");
  say("getting the image, and warming up");
  milliseconds(box.command({program, "run", "r.yaml", "--out", "first"}));
  const Record first = decode_file<Record>(box / "first/run.json").value();
  const Strings& bare = first.steps.at(0).argv;
  box.write("Snakefile", "rule only:\n    shell: \"" + shell_line({bare}) + "\"\n");
  box.write("Sweep",
            "rule all:\n    input: expand('{n}', n=range(1000))\nrule point:\n    output: '{n}'\n    shell: "
            "'true'\n");
  say("the bare command: " + shell_line({bare}));

  const bool has_capture =
      capture({{"tar", "-xzf", sample("gpus/kfd-mi300x-cpx.tar.gz"), "-C", box.path()}}).exit_code == 0;
  box.env["MOLRUN_SYSROOT"] = box.path();

  std::map<std::string, Samples> times;
  const auto time = [&](const std::string& name, const Strings& argv) {
    times[name].push_back(milliseconds(box.command(argv)));
  };
  const fs::path many = box / "many";
  for (int run = 0; run < 10'000; ++run) {
    const fs::path folder = many / "runs" / std::to_string(run);
    make_folders(folder);
    fs::copy(box / "first/run.json", folder);
  }
  for (int round = 0; round < rounds; ++round) {
    time("list", {"env", "MOLRUN_HOME=" + many.string(), program, "list", "runs"});
    // Which of a pair goes first alternates, so that neither always finds the caches warm.
    if (round % 2 == 0) time("bare", bare);
    time("run", {program, "run", "r.yaml"});
    if (round % 2 == 1) time("bare", bare);
    time("plan", {program, "plan", "gromacs-bench"});
    time("sweep", {program, "plan", "gromacs-bench", "--site", "aac-mi355x", "--sweep", "steps=1001..2000"});
    if (has_capture) time("gpus", {program, "gpus"});
    time("peer run", {"snakemake", "--cores=1", "--quiet"});
    time("peer plan", {"snakemake", "--cores=1", "--dry-run"});
    time("peer sweep", {"snakemake", "--cores=1", "--dry-run", "--quiet", "--snakefile=Sweep"});
    times["overhead"].push_back(times["run"].back() - times["bare"].back());
    times["peer overhead"].push_back(times["peer run"].back() - times["bare"].back());
  }
  const auto [own, supervisor] = peak_memory(box);

  const std::string peer = "Snakemake " + std::string(trim(capture({{"snakemake", "--version"}}).out));
  Table table{{"", "median", fmt::format("range of {}", rounds), "target"},
              {timing_row("molrun plan gromacs-bench", times["plan"], "under 20 ms"),
               timing_row(peer + ", dry run", times["peer plan"]),
               timing_row("molrun plan, a sweep of 1,000 points", times["sweep"], "under 1 s"),
               timing_row(peer + ", dry run of 1,000 jobs", times["peer sweep"]),
               timing_row("molrun list runs, of 10,000", times["list"], "under 1 s"),
               timing_row("bare podman run", times["bare"]),
               timing_row("molrun run, one step", times["run"]),
               timing_row("  more than bare, pair by pair", times["overhead"], "under 100 ms"),
               timing_row(peer + ", the same step", times["peer run"]),
               timing_row("  more than bare, pair by pair", times["peer overhead"]),
               {"peak memory of molrun", fmt::format("{:.1f} MB", own)},
               {"  with its supervisor", fmt::format("{:.1f} MB", own + supervisor), "", "under 30 MB"}}};
  if (has_capture) {
    table.rows.push_back(timing_row("molrun gpus, 63 captured partitions", times["gpus"], "under 30 ms"));
  }
  fmt::print("\n{}, {}\n\n{}", first.machine.cpu_model, count_of(first.machine.usable_cpus, "CPU"),
             render_table(table));
  print_scale_tables();
}

}  // namespace
}  // namespace molrun

int main() { return molrun::exit_code_of(molrun::measure); }
