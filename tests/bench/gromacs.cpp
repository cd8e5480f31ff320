// What tuning gains, and what running through molrun costs mdrun.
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

Record bench(const Sandbox& box, Strings args) {
  remove_tree(box / "out");
  args.insert(args.begin(), {"run", "gromacs-bench", "--out", "out"});
  const Output output = box.molrun(args);
  if (output.exit_code != 0) fail(Fault::work, "molrun " + join(args, " ") + " failed", "", output.err);
  return decode_file<Record>(box / "out/run.json").value();
}

// The bare command is the one that molrun has recorded, container included.
Table measure_cost(const Sandbox& box) {
  Table table{.header = {"pair", "ns/day through molrun", "bare", "ratio"}};
  std::vector<double> ratios;
  for (int pair = 1; pair <= pairs; ++pair) {
    const Record record = bench(box, {"--steps", "4000"});
    const double through = number_in(record.metrics, "ns_per_day").value();
    Command command = box.command(record.steps.back().argv);
    command.env.insert(record.steps.back().env.begin(), record.steps.back().env.end());
    fs::remove(box / "out/mdrun-1/md.log");
    if (const Output output = capture(command); output.exit_code != 0) {
      fail(Fault::work, "bare mdrun failed", "", output.err);
    }
    const double bare = read_mdlog(box / "out/mdrun-1/md.log").ns_per_day.value();
    table.rows.push_back({std::to_string(pair), to_text(through), to_text(bare),
                          fmt::format("{:.3f}", ratios.emplace_back(through / bare))});
  }
  table.rows.push_back({"median", "", "", fmt::format("{:.3f}", dispersion_of(ratios).median)});
  table.rows.push_back(
      {"mean", "", "", fmt::format("{:.3f} +- {:.3f}", mean_of(ratios), standard_error_of(ratios))});
  return table;
}

void measure() {
  const Sandbox box;
  fmt::print("{}\n", render_table(measure_cost(box)));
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
