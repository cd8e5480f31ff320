#include "bench/fold_scale.hpp"

#include <fmt/core.h>

#include "analysis/statistics.hpp"
#include "helpers/sandbox.hpp"
#include "support/console.hpp"

namespace molrun {

Table fold_scale_table() {
  constexpr int fold_rounds = 3;
  Sandbox box;
  const auto output_of = [&](const Strings& argv) {
    Output output = capture(box.command(argv));
    if (output.exit_code != 0) fail(Fault::work, join(argv, " ") + " failed", "", output.err);
    return output;
  };
  output_of({"/usr/bin/python3", source_folder() / "tests/bench/make_predictions.py"});
  Table table{{"analyze fold, 25 models of 5,000 residues", "median", fmt::format("range of {}", fold_rounds),
               "CPU time", "memory", "target"}};
  for (const Strings& input : std::vector<Strings>{{"colabfold"},
                                                   {"alphafold2"},
                                                   {"alphafold3"},
                                                   {"boltz"},
                                                   {"colabfold", "--reference", "model.cif"}}) {
    say("analyze fold " + join(input, " "));
    Strings argv{"/usr/bin/time",
                 "--format=%e %U %S %M",
                 build_folder() / "molrun",
                 "analyze",
                 "fold",
                 "--out",
                 "out"};
    append(argv, input);
    std::vector<double> seconds;
    std::vector<double> cpu_seconds;
    double kibibytes = 0;
    for (int round = 0; round < fold_rounds; ++round) {
      const Strings figures = words(output_of(argv).err);
      seconds.push_back(std::stod(figures.at(0)));
      cpu_seconds.push_back(std::stod(figures.at(1)) + std::stod(figures.at(2)));
      kibibytes = std::max(kibibytes, std::stod(figures.at(3)));
    }
    const auto [median, least, most] = dispersion_of(seconds);
    table.rows.push_back(
        {join(input, " "), fmt::format("{:.1f} s", median), fmt::format("{:.1f} to {:.1f}", least, most),
         fmt::format("{:.1f} s", dispersion_of(cpu_seconds).median),
         fmt::format("{:.0f} MB", kibibytes * 1.024e-3), input.size() == 1 ? "8 s, 400 MB" : ""});
  }
  return table;
}

}  // namespace molrun
