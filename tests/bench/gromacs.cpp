// How fast each image is, what tuning gains, and what running through molrun costs mdrun.
#include <fmt/format.h>

#include "analysis/formats/mdlog.hpp"
#include "analysis/statistics.hpp"
#include "bench/exit_code.hpp"
#include "execution/record.hpp"
#include "helpers/sandbox.hpp"
#include "report/terminal.hpp"
#include "support/console.hpp"

namespace molrun {
namespace {

constexpr int pairs = 5;
constexpr int turns = 8;  // of each side of a pair: short runs in turn meet the same neighbours

Record bench(const Sandbox& box, Strings args) {
  remove_tree(box / "out");
  args.insert(args.begin(), {"run", "gromacs-bench", "--out", "out"});
  const Output output = box.molrun(args);
  if (output.exit_code != 0) fail(Fault::work, "molrun " + join(args, " ") + " failed", "", output.err);
  return decode_file<Record>(box / "out/run.json").value();
}

// The bare command is the one that molrun has recorded, container included.
double bare_speed(const Sandbox& box, const Record& record) {
  Command command = box.command(record.steps.back().argv);
  command.env.insert(record.steps.back().env.begin(), record.steps.back().env.end());
  fs::remove(box / "out/mdrun-1/md.log");
  if (const Output output = capture(command); output.exit_code != 0) {
    fail(Fault::work, "bare mdrun failed", "", output.err);
  }
  return read_mdlog(box / "out/mdrun-1/md.log").ns_per_day.value();
}

// In turn, so that all three meet the same neighbours.
Table measure_images(const Sandbox& box) {
  const std::vector<Strings> options{{}, {"--image", "gromacs-latest"}, {"--image", "gromacs@cpu"}};
  std::vector<double> best(options.size());
  for (int round = 0; round < 5; ++round) {
    for (std::size_t i = 0; i < options.size(); ++i) {
      best[i] = std::max(best[i], number_in(bench(box, options[i]).metrics, "ns_per_day").value());
    }
  }
  Table table{.header = {"image", "ns/day, best of five", "the default's speed against it"}};
  for (std::size_t i = 0; i < options.size(); ++i) {
    table.rows.push_back({i == 0 ? "the default" : options[i].back(), fmt::format("{:.1f}", best[i]),
                          fmt::format("{:.2f}", best[0] / best[i])});
  }
  return table;
}

Table measure_cost(const Sandbox& box) {
  const Strings args{"--steps", "500"};
  Record record = bench(box, args);
  Table table{.header = {"pair", "ns/day through molrun", "bare", "ratio"}};
  std::vector<double> ratios;
  for (int pair = 1; pair <= pairs; ++pair) {
    std::vector<double> through;
    std::vector<double> bare;
    for (int turn = 0; turn < turns; ++turn) {
      if (turn % 2 == 0) bare.push_back(bare_speed(box, record));
      record = bench(box, args);
      through.push_back(number_in(record.metrics, "ns_per_day").value());
      if (turn % 2 == 1) bare.push_back(bare_speed(box, record));
    }
    const double ours = dispersion_of(through).median;
    const double theirs = dispersion_of(bare).median;
    table.rows.push_back({std::to_string(pair), fmt::format("{:.2f}", ours), fmt::format("{:.2f}", theirs),
                          fmt::format("{:.3f}", ratios.emplace_back(ours / theirs))});
  }
  table.rows.push_back(
      {"mean", "", "", fmt::format("{:.3f} +- {:.3f}", mean_of(ratios), standard_error_of(ratios))});
  return table;
}

void measure() {
  const Sandbox box;
  for (const auto& measure_table : {measure_images, measure_cost}) {
    fmt::print("{}\n", render_table(measure_table(box)));
    (void)std::fflush(stdout);
  }
  for (const auto& [name, input] :
       {std::pair("water", Strings{}), {"lysozyme", {sample("gromacs/lysozyme/md.tpr")}}}) {
    Strings args{"--tune", "--budget", "2", "--steps", "100"};
    append(args, input);
    fmt::print("{}: {}\n", name, text_in(bench(box, args).metrics, "tuning"));
  }
}

}  // namespace
}  // namespace molrun

int main() { return molrun::exit_code_of(molrun::measure); }
