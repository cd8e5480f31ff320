// molrun analyze beside its peers, whole process against whole process, and beside what the machine allows.
//
//   molrun_analysis_bench PYTHON_WITH_MDTRAJ
//   molrun_analysis_bench --neff FILE          the peer for Neff
#include <fmt/core.h>

#include <numbers>

#include "analysis/formats/alignment.hpp"
#include "analysis/kernels/trial.hpp"
#include "analysis/statistics.hpp"
#include "bench/exit_code.hpp"
#include "bench/machine_limits.hpp"
#include "helpers/sandbox.hpp"
#include "host/machine.hpp"
#include "report/terminal.hpp"
#include "support/console.hpp"

namespace molrun {
namespace {

constexpr int peer_rounds = 3;
constexpr int own_rounds = 5;  // after each of those

// Each pair once, letter by letter, until they differ too much.
double scalar_neff(const Strings& rows) {
  const std::size_t length = rows.front().size();
  std::vector<int> similar(rows.size(), 1);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      std::size_t differences = 0;
      for (std::size_t k = 0; k < length && differences <= length / 5; ++k) {
        differences += rows[i][k] != rows[j][k] ? 1U : 0U;
      }
      if (differences > length / 5) continue;
      ++similar[i];
      ++similar[j];
    }
  }
  double neff = 0;
  for (const int count : similar) neff += 1.0 / count;
  return neff;
}

class Bench {
 public:
  explicit Bench(std::string python) : python_(std::move(python)) {
    const std::string frames = read_file(sample("gromacs/lysozyme/frames.xtc"));
    for (const int count : {20, 1500, 15000}) {
      write_file(box_ / fmt::format("{}.xtc", count), [&](const TextVisitor& write) {
        for (int i = 0; i < count / 20; ++i) write(frames);
      });
    }
    std::string alignment;
    for (const std::string& row : mutants(20'000, 300)) alignment += ">\n" + row + "\n";
    box_.write("mutants.a3m", alignment);
    fs::copy(sample("gromacs/lysozyme/md.tpr"), box_.path());
    box_.env["GMX_MAXBACKUP"] = "-1";
    seconds({"gmx", "editconf", "-f", "md.tpr", "-o", "md.gro"});
  }

  void run() {
    const Machine machine = read_machine();
    const Limits limits = measure_limits(box_ / "1500.xtc", machine.usable_cpus);
    const double reading = static_cast<double>(fs::file_size(box_ / "1500.xtc")) / limits.bytes_read;
    // 10,636 oxygens in a cube of 7.01 nm.
    const double near_pairs = 20 * 10636.0 * 10636 / 2 * (4 * std::numbers::pi / 3 * std::pow(1.2 / 7.01, 3));
    const Strings three = trajectory("1500.xtc", {"--rmsd", "--rmsf", "--gyration"});

    compare("backbone RMSD, RMSF and gyration", three, "gmx rms", gmx("rms", "4 4"), 25,
            reading * 1960 / 33876);
    compare("gyration of all atoms", trajectory("1500.xtc", {"--gyration", "--select", "System"}),
            "gmx gyrate", gmx("gyrate", "0"), 3, reading);
    compare(
        "RDF of water", trajectory("20.xtc", {"--rdf", "name OW", "--rmax", "1.2"}), "gmx rdf",
        {"gmx", "rdf", "-s", "md.tpr", "-f", "20.xtc", "-ref", "name OW", "-sel", "name OW", "-rmax", "1.2"},
        30, near_pairs * (6 / (2 * limits.multiply_adds) + 1 / limits.increments));
    compare("backbone RMSD matrix", trajectory("1500.xtc", {"--rmsd-matrix"}), "MDTraj",
            {python_, source_folder() / "tests/bench/mdtraj_matrix.py", "md.gro", "1500.xtc", "matrix.npy"},
            15, 1500.0 * 1500 / 2 * 387 * 9 / (2 * limits.multiply_adds));
    compare("Neff", {box_.launcher.front(), "analyze", "msa", "mutants.a3m", "--out", "out"}, "scalar loop",
            {fs::read_symlink(own_program), "--neff", "mutants.a3m"}, 30,
            20000.0 * 20000 / 2 * 10 * 11 / limits.bit_operations);

    fmt::print(
        "\n{}, {}\nA second: {:.1f} GB read, {:.0f} G multiply-adds, {:.0f} G word operations, {:.1f} G "
        "increments\n\n{}\n",
        machine.cpu_model, count_of(machine.usable_cpus, "CPU"), limits.bytes_read / 1e9,
        limits.multiply_adds / 1e9, limits.bit_operations / 1e9, limits.increments / 1e9,
        render_table(table_));
    for (const char* file : {"20.xtc", "1500.xtc", "15000.xtc"}) scale(file);
  }

 private:
  [[nodiscard]] Strings trajectory(const std::string& file, const Strings& options) const {
    Strings argv{box_.launcher.front(), "analyze", "trajectory", "-s", "md.tpr", "-f", file, "--out", "out"};
    append(argv, options);
    return argv;
  }

  static Strings gmx(const std::string& tool, const std::string& groups) {
    return {"sh", "-c", fmt::format("echo {} | gmx {} -s md.tpr -f 1500.xtc", groups, tool)};
  }

  double seconds(const Strings& argv) {
    remove_tree(box_ / "out");
    const Command command = box_.command(argv);
    const Stopwatch watch;
    const Output output = capture(command);
    if (output.exit_code != 0) fail(Fault::work, shell_line({argv}) + " failed", "", output.err);
    return watch.seconds();
  }

  void compare(const std::string& work, const Strings& own, const std::string& peer, const Strings& theirs,
               int target, double floor) {
    say("timing " + work);
    seconds(own);
    std::vector<double> own_times;
    std::vector<double> peer_times;
    for (int round = 0; round < peer_rounds; ++round) {
      peer_times.push_back(seconds(theirs));
      for (int i = 0; i < own_rounds; ++i) own_times.push_back(seconds(own));
    }
    const auto [median, least, most] = dispersion_of(own_times);
    const double peer_median = dispersion_of(peer_times).median;
    table_.rows.push_back({work, fmt::format("{:.0f} ms", 1000 * median),
                           fmt::format("{:.0f} to {:.0f}", 1000 * least, 1000 * most), peer,
                           fmt::format("{:.2f} s", peer_median), fmt::format("{:.1f}x", peer_median / median),
                           fmt::format("{}x", target), fmt::format("{:.1f} ms", 1000 * floor)});
  }

  void scale(const std::string& file) {
    std::vector<double> times(own_rounds);
    for (double& time : times) time = seconds(trajectory(file, {}));
    Strings argv{"time", "--format=%M", "--output=peak"};
    append(argv, trajectory(file, {}));
    seconds(argv);
    fmt::print("RMSD, RMSF and gyration of {:>9}: {:4.0f} ms, at most {:.1f} MB\n", file,
               1000 * dispersion_of(times).median, std::stod(box_.read("peak")) * 1024 / 1e6);
  }

  std::string python_;
  Sandbox box_;
  Table table_{.header = {"", "molrun", "range", "peer", "its time", "faster", "target", "floor"}};
};

}  // namespace
}  // namespace molrun

int main(int argc, char** argv) {
  return molrun::exit_code_of([&] {
    if (argc == 3) {
      fmt::print("{}\n", molrun::scalar_neff(molrun::read_alignment(argv[2])));
    } else {
      molrun::Bench(argc == 2 ? argv[1] : "python3").run();
    }
  });
}
