// AlphaFold's searches side by side, one after another, and from the cache; planning a large batch; and
// scoring a large prediction.
#include <fmt/core.h>

#include <array>

#include "analysis/kernels/trial.hpp"
#include "analysis/statistics.hpp"
#include "bench/exit_code.hpp"
#include "bench/fold_scale.hpp"
#include "execution/record.hpp"
#include "helpers/sandbox.hpp"
#include "host/machine.hpp"
#include "report/terminal.hpp"
#include "support/console.hpp"

namespace molrun {
namespace {

constexpr int rounds = 5;

const std::string ubiquitin = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG";

double seconds_of(const Sandbox& box, const Strings& args) {
  const Stopwatch watch;
  const Output output = box.molrun(args);
  if (output.exit_code != 0) fail(Fault::work, "molrun " + join(args, " ") + " failed", "", output.err);
  return watch.seconds();
}

double search_seconds(const Sandbox& box) {
  remove_tree(box / "out");
  seconds_of(box, {"run", "alphafold", "one.fasta", "--image", "stand-in", "--gpus", "0", "--databases",
                   "./db", "--db-preset", "reduced_dbs", "--msa-cache", "cache", "--out", "out"});
  const Record record = decode_file<Record>(box / "out/run.json").value();
  return find_named(record.steps, "search")->seconds;
}

void measure() {
  fmt::print("{}", render_table(fold_scale_table()));
  Sandbox box;
  box.env["MOLRUN_PATH"] = source_folder() / "tests/alphafold";
  box.write("one.fasta", ubiquitin);
  seconds_of(
      box, {"exec", "stand-in", "--", "python3", "/app/alphafold/make_databases.py", "db", "new", ubiquitin});
  Strings records = mutants(1000, 300);
  for (std::size_t i = 0; i < records.size(); ++i) {
    records[i] = fmt::format(">{}\n{}\n", i, replace_all(records[i], "-", "A"));
  }
  const std::string strangers = read_file(box.write("batch.fasta", join(records, "")));

  box.write("baits.fasta", join({records.begin(), records.begin() + 20}, ""));

  // As AlphaFold starts them: one at a time, with eight threads each.
  std::string in_turn = "set -e";
  for (const std::string file : {"uniref90/uniref90.fasta", "mgnify/mgy_clusters_2022_05.fa",
                                 "small_bfd/bfd-first_non_consensus_sequences.fasta"}) {
    const std::string relatives = box.read("db/" + file);
    write_file(box / ("db/" + file), [&](const TextVisitor& write) {
      write(relatives);
      for (int i = 0; i < 1000; ++i) write(strangers);
    });
    in_turn +=
        "; jackhmmer -o /dev/null -A hits.sto --noali --F1 0.0005 --F2 5e-05 --F3 5e-07 --incE 0.0001 -E "
        "0.0001 --cpu 8 -N 1 query.fasta db/" +
        file;
  }
  box.write("query.fasta", ">query\n" + ubiquitin + "\n");

  std::array<std::vector<double>, 5> times;
  for (int round = 0; round < rounds; ++round) {
    say(fmt::format("round {} of {}", round + 1, rounds));
    remove_tree(box / "cache");
    times[0].push_back(seconds_of(box, {"exec", "stand-in", "--", "sh", "-c", in_turn}));
    times[1].push_back(search_seconds(box));
    times[2].push_back(search_seconds(box));
    times[3].push_back(seconds_of(
        box, {"plan", "alphafold", "batch.fasta", "--each", "--databases", "./db", "--site", "aac-mi325x"}));
    times[4].push_back(seconds_of(box, {"plan", "fold", "baits.fasta", "--pairs", "batch.fasta",
                                        "--databases", "./db", "--site", "aac-mi325x"}));
  }
  Table table{{"", "median", fmt::format("range of {}", rounds), "target"},
              {{"three searches of 300 MB, one after another", ""},
               {"the same, side by side", ""},
               {"from the cache", "under 1 s"},
               {"molrun plan, 1,000 sequences for Slurm", "under 2 s"},
               {"the same, 20,000 pairs", "under 2 s"}}};
  for (std::size_t i = 0; i < times.size(); ++i) {
    const auto [median, least, most] = dispersion_of(times.at(i));
    table.rows[i].insert(table.rows[i].begin() + 1,
                         {fmt::format("{:.2f} s", median), fmt::format("{:.2f} to {:.2f}", least, most)});
  }
  const Machine machine = read_machine();
  fmt::print("\n{}, {}\n\n{}", machine.cpu_model, count_of(machine.usable_cpus, "CPU"), render_table(table));
}

}  // namespace
}  // namespace molrun

int main() { return molrun::exit_code_of(molrun::measure); }
