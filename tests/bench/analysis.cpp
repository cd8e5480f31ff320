// molrun analyze beside its peers, whole process against whole process, and beside what the machine allows.
//
//   molrun_analysis_bench PYTHON_WITH_MDTRAJ
//   molrun_analysis_bench --neff FILE          the peer for Neff
#include <fmt/core.h>

#include <numbers>

#include "analysis/formats/alignment.hpp"
#include "analysis/formats/frame_writer.hpp"
#include "analysis/formats/trajectory_file.hpp"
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

// What molrun is timed against.
struct Peer {
  std::string name;
  Strings argv;
  int target = 0;  // times as fast
};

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
    for (const std::size_t count : {20U, 300U, 1500U, 15000U}) repeat_frames(count);
    std::string alignment;
    for (const std::string& row : mutants(20'000, 300)) alignment += ">\n" + row + "\n";
    box_.write("mutants.a3m", alignment);
    fs::copy(sample("gromacs/lysozyme/md.tpr"), box_.path());
    box_.env["GMX_MAXBACKUP"] = "-1";
    seconds({MOLRUN_GMX, "editconf", "-f", "md.tpr", "-o", "md.gro"});
  }

  void run() {
    const Machine machine = read_machine();
    const Limits limits = measure_limits(box_ / "1500.xtc", machine.usable_cpus);
    const double reading = static_cast<double>(fs::file_size(box_ / "1500.xtc")) / limits.bytes_read;
    // 10,636 oxygens in a cube of 7.01 nm.
    const double near_pairs = 20 * 10636.0 * 10636 / 2 * (4 * std::numbers::pi / 3 * std::pow(1.2 / 7.01, 3));
    const double protein = reading * 1960 / 33876;
    const auto mdtraj = [&](const std::string& work, int target) {
      return Peer{"MDTraj",
                  {python_, source_folder() / "tests/bench/mdtraj_peer.py", work, "md.gro", "1500.xtc"},
                  target};
    };

    compare("backbone RMSD, RMSF and gyration", trajectory("1500.xtc", {}), gmx("rms", "4 4", 50), protein);
    compare("gyration of all atoms", trajectory("1500.xtc", {"--gyration", "--select", "System"}),
            gmx("gyrate -sel System", "", 6), reading);
    compare("hydrogen bonds", trajectory("1500.xtc", {"--hbonds", "Protein"}),
            gmx("hbond -r Protein -t Protein -num", "", 15), protein);
    compare("DSSP", trajectory("1500.xtc", {"--dssp"}), gmx("dssp -num", "", 15), protein);
    compare("DSSP", trajectory("1500.xtc", {"--dssp"}), mdtraj("dssp", 1), protein);
    compare("writing the protein", trajectory("1500.xtc", {"--write", "protein.xtc"}),
            gmx("trjconv -pbc mol -center", "1 1", 15), protein);
    // Each atom overlaps about 70 others, and tests its 32 dots against each.
    compare("accessible surface", trajectory("1500.xtc", {"--sasa", "Protein"}),
            gmx("sasa -surface Protein", "", 15), 1500.0 * 1960 * 70 * 32 * 4 / (2 * limits.multiply_adds));
    compare("principal components", trajectory("1500.xtc", {"--pca"}), gmx("covar", "4 4", 20),
            1500.0 * 1161 * 1161 / 2 / (2 * limits.multiply_adds));
    compare("distance to the periodic image", trajectory("300.xtc", {"--periodic-distance"}),
            gmx("mindist -pi", "1", 100, "300.xtc"), protein / 5);
    compare("RDF of water", trajectory("20.xtc", {"--rdf", "name OW", "--rmax", "1.2"}),
            gmx("rdf -ref 'name OW' -sel 'name OW' -rmax 1.2", "", 70, "20.xtc"),
            near_pairs * (6 / (2 * limits.multiply_adds) + 1 / limits.increments));
    compare("backbone RMSD matrix", trajectory("1500.xtc", {"--rmsd-matrix"}), mdtraj("matrix", 15),
            1500.0 * 1500 / 2 * 387 * 9 / (2 * limits.multiply_adds));
    compare("Neff", {box_.launcher.front(), "analyze", "msa", "mutants.a3m", "--out", "out"},
            {"scalar loop", {fs::read_symlink(own_program), "--neff", "mutants.a3m"}, 30},
            20000.0 * 20000 / 2 * 10 * 11 / limits.bit_operations);

    fmt::print(
        "\n{}, {}\nA second: {:.1f} GB read, {:.0f} G multiply-adds, {:.0f} G word operations, {:.1f} G "
        "increments\n\n{}\n",
        machine.cpu_model, count_of(machine.usable_cpus, "CPU"), limits.bytes_read / 1e9,
        limits.multiply_adds / 1e9, limits.bit_operations / 1e9, limits.increments / 1e9,
        render_table(table_));
    const Strings together = words(
        "--rmsd --rmsf --gyration --hbonds Protein --sasa Protein --dssp --pca --periodic-distance --write "
        "protein.xtc");
    for (const char* file : {"1500.xtc", "15000.xtc"}) {
      scale(std::string("All together, ") + file, trajectory(file, together));
    }
    for (const int copies : {1, 10}) {
      Strings argv = trajectory(tile(copies), together);
      append(argv, {"-s", "tiled.gro"});
      scale(fmt::format("All together, 300 frames of {}", count_of(copies, "protein")), argv);
    }
  }

 private:
  // Each frame gets a time of its own, since molrun counts a time once.
  void repeat_frames(std::size_t count) const {
    const TrajectoryFile file(sample("gromacs/lysozyme/frames.xtc"), "frames.xtc");
    const std::string bytes = read_file(sample("gromacs/lysozyme/frames.xtc"));
    write_file(box_ / fmt::format("{}.xtc", count), [&](const TextVisitor& write) {
      Frame frame;
      for (std::size_t i = 0; i < count; ++i) {
        frame = file.frame_after(i % 20 == 0 ? Frame{} : frame).value();
        std::string start;  // up to the time
        append_xtc_frame(start, {.step = static_cast<std::int32_t>(i), .time = static_cast<double>(i)});
        write(bytes.substr(frame.offset, frame.header.bytes).replace(8, 8, start, 8, 8));
      }
    });
  }

  // The protein so many times side by side, as tiled.gro and the file that this returns.
  std::string tile(int copies) {
    seconds(trajectory("20.xtc", {"--write", "one.gro", "--no-fit", "-e", "0"}));
    seconds({MOLRUN_GMX, "genconf", "-f", "one.gro", "-o", "tiled.gro", "-nbox", copies == 1 ? "1" : "5",
             copies == 1 ? "1" : "2", "1"});
    const TrajectoryFile file(box_ / "300.xtc", "300.xtc");
    std::string bytes;
    FrameBuffer buffer;
    for (auto frame = file.frame_after({}); frame; frame = file.frame_after(*frame)) {
      file.read(*frame, 1960, buffer);
      const auto [a, b, c] = frame->header.box;
      std::vector<Vec3> positions;
      for (int copy = 0; copy < copies; ++copy) {
        const std::div_t place = std::div(copy, 2);
        const Vec3 shift = static_cast<float>(place.quot) * a + static_cast<float>(place.rem) * b;
        for (const Vec3 position : std::span(buffer.positions).first(1960)) {
          positions.push_back(position + shift);
        }
      }
      append_xtc_frame(bytes, {.time = frame->header.time,
                               .box = copies == 1 ? Box{a, b, c} : Box{5 * a, 2 * b, c},
                               .positions = positions});
    }
    return box_.write("tiled.xtc", bytes);
  }

  [[nodiscard]] Strings trajectory(const std::string& file, const Strings& options) const {
    Strings argv{box_.launcher.front(), "analyze", "trajectory", "-s", "md.tpr", "-f", file, "--out", "out"};
    append(argv, options);
    return argv;
  }

  static Peer gmx(const std::string& tool, const std::string& groups, int target,
                  const std::string& file = "1500.xtc") {
    return {"gmx " + words(tool).front(),
            {"sh", "-c", fmt::format(R"(echo {} | "$0" {} -s md.tpr -f {})", groups, tool, file), MOLRUN_GMX},
            target};
  }

  double seconds(const Strings& argv) {
    remove_tree(box_ / "out");
    const Command command = box_.command(argv);
    const Stopwatch watch;
    const Output output = capture(command);
    if (output.exit_code != 0) fail(Fault::work, shell_line({argv}) + " failed", "", output.err);
    return watch.seconds();
  }

  void compare(const std::string& work, const Strings& own, const Peer& peer, double floor) {
    say("timing " + work);
    std::vector<double> first_times;  // before molrun has cached the topology
    std::vector<double> own_times;
    std::vector<double> peer_times;
    for (int round = 0; round < peer_rounds; ++round) {
      peer_times.push_back(seconds(peer.argv));
      remove_tree(box_ / "home/cache/topologies");
      first_times.push_back(seconds(own));
      for (int i = 0; i < own_rounds; ++i) own_times.push_back(seconds(own));
    }
    const auto [median, least, most] = dispersion_of(own_times);
    const double first = dispersion_of(first_times).median;
    const double peer_median = dispersion_of(peer_times).median;
    table_.rows.push_back({work, fmt::format("{:.0f} ms", 1000 * median),
                           fmt::format("{:.0f} to {:.0f}", 1000 * least, 1000 * most),
                           fmt::format("{:.0f} ms", 1000 * first), peer.name,
                           fmt::format("{:.2f} s", peer_median), fmt::format("{:.1f}x", peer_median / median),
                           fmt::format("{:.1f}x", peer_median / first), fmt::format("{}x", peer.target),
                           fmt::format("{:.1f} ms", 1000 * floor)});
  }

  void scale(const std::string& work, const Strings& own) {
    Strings argv{"time", "--format=%M", "--output=peak"};
    append(argv, own);
    std::vector<double> times(peer_rounds);
    for (double& time : times) time = seconds(argv);
    fmt::print("{}: {:.0f} ms, at most {:.1f} MB\n", work, 1000 * dispersion_of(times).median,
               std::stod(box_.read("peak")) * 1024 / 1e6);
  }

  std::string python_;
  Sandbox box_;
  Table table_{.header = {"", "molrun", "range", "first time", "peer", "its time", "faster", "at first",
                          "target", "floor"}};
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
